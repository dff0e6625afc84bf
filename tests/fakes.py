"""Stand-ins for hardware."""

import threading
import time
from pathlib import Path

import cv2

from tests.pictures import scene


class Webcam:
    """A test changes these while the app runs."""

    def __init__(self, name):
        self.name, self.picture = name, scene(320, 180)
        self.plugged = self.opens = self.sends = True
        self.opening, self.reading = threading.Event(), threading.Event()
        """Clear one, and that call blocks."""
        self.opening.set()
        self.reading.set()
        self.rates = {}
        """Frames a second for (format, width), where it is not 30."""
        self.waiting = []
        """Frames that the driver has kept since the last read."""
        self.opened = []
        self.clock = 0


class Device:
    """cv2.VideoCapture, with each backend's way of taking a format."""

    def __init__(self, webcam, backend):
        self.webcam, self.backend, self.thread = webcam, backend, threading.current_thread()
        self.format, self.width, self.fps, self.released = "YUYV", 640, 30, False
        webcam.opened.append(self)
        webcam.opening.wait()

    def isOpened(self):
        return self.webcam.opens

    def set(self, key, value):
        if key == cv2.CAP_PROP_FOURCC:
            self.format = int(value).to_bytes(4, "little").decode()
        elif self.backend == cv2.CAP_DSHOW:
            self.format = "YUYV"
        self.width = value if key == cv2.CAP_PROP_FRAME_WIDTH else self.width
        self.fps = value if key == cv2.CAP_PROP_FPS else self.fps
        if self.backend == cv2.CAP_V4L2:
            self.fps = self.real_rate()
        return True

    def get(self, key):
        assert key == cv2.CAP_PROP_FPS
        return self.fps if self.backend == cv2.CAP_DSHOW else self.real_rate()  # what was asked

    def real_rate(self):
        return min(self.fps, self.webcam.rates.get((self.format, self.width), 30))

    def read(self):
        """It takes a frame's time on the webcam's own clock."""
        self.webcam.clock += 1 / self.real_rate()
        return self.webcam.sends, self.webcam.picture

    def grab(self):
        if self.webcam.waiting:
            self._grabbed = self.webcam.waiting.pop(0)
            return True
        self.webcam.reading.wait()
        time.sleep(1 / 30)
        self._grabbed = self.webcam.picture
        return self.webcam.plugged and self.webcam.sends

    def retrieve(self):
        if isinstance(self._grabbed, Exception):
            raise self._grabbed
        return True, self._grabbed[..., ::-1].copy() if self._grabbed.ndim == 3 else self._grabbed

    def release(self):
        self.released = True


class Listing:
    def __init__(self, index, name):
        self.cam_idx, self._name = index, name

    @property
    def cam_name(self):
        """V4L2 has room for 31 bytes, and OpenCV decodes them strictly."""
        return self._name.encode()[:31].decode()


def plug_in(monkeypatch, *names):
    """Cameras behind OpenCV's interface. Indices shift as they come and go."""
    webcams = [Webcam(name) for name in names]

    def present():
        return [webcam for webcam in webcams if webcam.plugged]

    def listed(backend):
        return [Listing(index, webcam.name) for index, webcam in enumerate(present())]

    monkeypatch.setattr(cv2, "VideoCapture", lambda at, backend: Device(present()[at], backend))
    monkeypatch.setattr(cv2.videoio_registry, "enumerateDevices", listed)
    return webcams


def scan_for_viruses(monkeypatch, method):
    """As on Windows, that method of Path is refused twice while a new file is held."""
    rename, refusals = getattr(Path, method), [PermissionError()] * 2

    def scanned(path, target):
        if refusals:
            raise refusals.pop()
        return rename(path, target)

    monkeypatch.setattr(Path, method, scanned)
