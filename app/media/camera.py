"""Cameras, through OpenCV."""

import sys
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass
from threading import Event

import cv2

from app.arrays import Pixels
from app.errors import UserError

# One backend for each system, so that an index means the same camera when listed and opened.
# DirectShow opens faster than Media Foundation, and lists virtual cameras too.
BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
PATIENCE = 30  # failed reads in a row; some cameras fail a few while they wake


@dataclass(frozen=True)
class Camera:
    index: int
    name: str

    @property
    def address(self) -> str:
        return f"camera:{self.name}"  # indices change as devices come and go

    def pictures(self, stop: Event) -> Generator[Pixels]:
        device = cv2.VideoCapture(self.index, BACKEND)
        try:
            if not device.isOpened():
                raise UserError(
                    f"{self.name} will not open. Close other programs that use it, "
                    "and check that camera access is allowed."
                )
            device.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
            device.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
            device.set(cv2.CAP_PROP_FPS, 30)
            # Uncompressed 720p over USB 2 gives about 10 frames a second.
            device.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            failures = 0
            while failures < PATIENCE and not stop.wait(0.05 if failures else 0):
                received, picture = device.read()
                failures = 0 if received else failures + 1
                if received:
                    yield cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
            if not stop.is_set():
                raise UserError(
                    f"{self.name} has stopped sending. Check its cable, then choose it again."
                )
        finally:
            device.release()


def ask_permission(answer: Callable[[bool], None]) -> None:
    """Call this on the main thread: macOS asks the user only from there.

    `answer` is told, on any thread, whether cameras may be opened.
    """
    if sys.platform == "darwin":
        from AVFoundation import AVCaptureDevice, AVMediaTypeVideo

        AVCaptureDevice.requestAccessForMediaType_completionHandler_(AVMediaTypeVideo, answer)
    else:
        answer(True)


def list_cameras() -> list[Camera]:
    """Names are unique: the second of two alike ends in "(2)"."""
    cameras, seen = [], Counter[str]()
    for device in cv2.videoio_registry.enumerateDevices(BACKEND):
        name = device.cam_name.strip() or "Camera"
        seen[name] += 1
        cameras.append(
            Camera(device.cam_idx, name if seen[name] == 1 else f"{name} ({seen[name]})")
        )
    return cameras
