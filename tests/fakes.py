"""Stand-ins for hardware."""

import threading
from types import SimpleNamespace

import cv2

from tests.pictures import scene


def plug_in(monkeypatch, *names, pictures=10**9, opens=True):
    """Cameras behind OpenCV's interface. Returns every device that gets opened."""
    opened = []

    class Device:
        def __init__(self, index, backend):
            self.index, self.left, self.thread = index, pictures, threading.current_thread()
            self.released = threading.Event()
            opened.append(self)

        def isOpened(self):
            return opens

        def set(self, key, value):
            return True

        def read(self):
            self.released.wait(1 / 30)
            self.left -= 1
            return (True, scene(320, 180)[..., ::-1].copy()) if self.left >= 0 else (False, None)

        def release(self):
            self.released.set()

    listed = [SimpleNamespace(cam_idx=index, cam_name=name) for index, name in enumerate(names)]
    monkeypatch.setattr(cv2, "VideoCapture", Device)
    monkeypatch.setattr(cv2.videoio_registry, "enumerateDevices", lambda backend: listed)
    return opened
