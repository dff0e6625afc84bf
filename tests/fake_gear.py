"""Stand-ins for a studio's devices, each at the lowest layer that is not plain Python."""

import sys
import threading
import time
from types import ModuleType, SimpleNamespace

import numpy as np


def _module(monkeypatch, name, **members):
    vars(module := ModuleType(name)).update(members)
    monkeypatch.setitem(sys.modules, name, module)
    return module


def virtual_cameras(monkeypatch):
    """A driver behind the real pyvirtualcam. Like OBS's, it takes one sender at a time."""
    from pyvirtualcam import camera

    opened = []

    class Driver(camera.Backend):
        def __init__(self, *, width, height, fps, fourcc, device):
            if any(each.is_open for each in opened):
                raise RuntimeError("virtual camera output could not be started")
            self.size, self.fps, self.is_open = (width, height), fps, True
            self.count, self.last, self.watch = 0, None, lambda pixels: None
            opened.append(self)

        def send(self, frame):
            self.last = frame.reshape(*self.size[::-1], 3)
            self.watch(self.last)
            self.count += 1

        def close(self):
            self.is_open = False

        device = native_fourcc = lambda self: None

    monkeypatch.setattr(camera, "BACKENDS", {"obs": Driver})
    return opened


def spout(monkeypatch):
    """SpoutGL 0.1: the package does not import its own `enums`."""
    seen = SimpleNamespace(name=None, last=None, is_open=False)

    class SpoutSender:
        def __enter__(self):
            self._thread, seen.is_open = threading.get_ident(), True
            return self

        def __exit__(self, *_):
            seen.is_open = False

        def setSenderName(self, name):
            seen.name = name

        def sendImage(self, buffer, width, height, form, invert, host_fbo):
            assert threading.get_ident() == self._thread  # its OpenGL context is that thread's
            assert (form, host_fbo) == (0x1908, 0)
            rows = np.frombuffer(buffer, np.uint8).reshape(height, width, 4)
            seen.last = rows[::-1] if invert else rows
            return True

    _module(monkeypatch, "SpoutGL", SpoutSender=SpoutSender)
    _module(monkeypatch, "SpoutGL.enums", GL_RGBA=0x1908)
    return seen


def syphon(monkeypatch):
    """syphon-python 0.2. A client shows a texture's first row at the bottom, unless flipped."""
    seen = SimpleNamespace(name=None, last=None, is_open=False)

    class SyphonMetalServer:
        device = "a Metal device"

        def __init__(self, name):
            seen.name, seen.is_open = name, True

        def publish_frame_texture(self, texture, is_flipped=False):
            seen.last = texture.copy() if is_flipped else texture[::-1].copy()

        def stop(self):
            seen.is_open = False

    def create(device, width, height):
        assert device == SyphonMetalServer.device
        return np.zeros((height, width, 4), np.uint8)

    def copy(image, texture):
        texture[:] = image.reshape(texture.shape)

    _module(monkeypatch, "syphon", SyphonMetalServer=SyphonMetalServer)
    _module(monkeypatch, "syphon.utils.raw", create_mtl_texture=create)
    _module(monkeypatch, "syphon.utils.numpy", copy_image_to_mtl_texture=copy)
    return seen


def midi_ports(monkeypatch, *names):
    """python-rtmidi behind the real mido. `play` sends bytes from another thread, as it does."""
    desk = SimpleNamespace(names=list(names), listeners={})

    class MidiIn:
        def __init__(self, name=None, rtapi=0):
            self._port = None

        def get_ports(self):
            return list(desk.names)

        def open_port(self, index):
            self._port = desk.names[index]

        def set_callback(self, callback):
            desk.listeners[self._port] = callback

        def close_port(self):
            del desk.listeners[self._port]

        get_current_api = ignore_types = cancel_callback = delete = lambda *_: 0

    def play(name, *data):
        thread = threading.Thread(target=desk.listeners[name], args=((list(data), 0.0), None))
        thread.start()
        thread.join()

    desk.play = play
    _module(monkeypatch, "rtmidi", MidiIn=MidiIn, MidiOut=MidiIn, API_UNSPECIFIED=0)
    monkeypatch.delitem(sys.modules, "mido.backends.rtmidi", raising=False)
    import mido

    mido.set_backend("mido.backends.rtmidi")
    return desk


def microphone(monkeypatch, name, loudness):
    """sounddevice with one mono input at 44.1 kHz, which hears `loudness(perf_counter time)`."""
    rate, block, streams = 44100, 441, []

    class InputStream:
        def __init__(self, *, device, samplerate, channels, dtype, callback, finished_callback):
            assert (device, samplerate, channels, dtype) == (1, rate, 1, "float32")
            self._callback, self._finished = callback, finished_callback
            self.unplugged, self._thread = threading.Event(), threading.Thread(target=self._run)
            self.start = self._thread.start
            streams.append(self)

        def close(self):
            self.unplugged.set()
            self._thread.join()

        def _run(self):
            at, buffer = time.perf_counter(), np.zeros((block, 1), np.float32)  # it is reused
            while not self.unplugged.wait(max(at + block / rate - time.perf_counter(), 0)):
                buffer[:, 0] = loudness(at) * np.sin(np.arange(block) * 20 * np.pi / block)
                clock = 5000  # a stream's times have their own origin
                now = time.perf_counter() + clock
                times = SimpleNamespace(currentTime=now, inputBufferAdcTime=at + clock)
                self._callback(buffer, block, times, None)
                at += block / rate
            self._finished()

    usual = {"hostapi": 0, "default_samplerate": float(rate)}
    devices = [
        usual | {"name": "Speakers", "index": 0, "max_input_channels": 0},
        usual | {"name": name, "index": 1, "max_input_channels": 1},
        usual | {"name": name, "index": 2, "max_input_channels": 1, "hostapi": 1},
    ]
    listed = list(devices)  # PortAudio looks only as it starts

    def terminate():
        listed.clear()
        for stream in streams:
            stream.close()

    members = {
        "plugged": devices,
        "query_devices": lambda: list(listed),
        "_initialize": lambda: listed.extend(devices),
        "_terminate": terminate,
        "default": SimpleNamespace(hostapi=0),
    }
    _module(monkeypatch, "sounddevice", InputStream=InputStream, PortAudioError=OSError, **members)
    return streams


def keyboard(monkeypatch):
    """pynput's Listener. `hold` presses keys in turn and lets them go: names, or virtual-key codes.

    Like pynput on a French layout, it gives each code a character that is not its digit.
    """
    desk = SimpleNamespace(listeners=[])

    def listener(on_press, on_release):
        pair = on_press, on_release
        return SimpleNamespace(
            start=lambda: desk.listeners.append(pair), stop=lambda: desk.listeners.remove(pair)
        )

    def hold(*keys, release=True):
        events = [
            SimpleNamespace(name=key) if isinstance(key, str) else SimpleNamespace(vk=key, char="&")
            for key in keys
        ]
        for on_press, on_release in desk.listeners:
            for event in events:
                on_press(event)
            for event in reversed(events if release else []):
                on_release(event)

    desk.hold = hold
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    _module(monkeypatch, "pynput.keyboard", Listener=listener)
    return desk


def mac_keyboard(monkeypatch):
    """AppKit's event monitors. A global one hears nothing without the Accessibility permission."""
    desk = SimpleNamespace(is_trusted=True, monitors={})

    def adder(where):
        def add(mask, handler):
            assert (mask, threading.current_thread()) == (1 << 10, threading.main_thread())
            desk.monitors[where] = handler
            return where

        return add

    def press(where, code, flags, *, repeat=False):
        answers = {"keyCode": code, "modifierFlags": flags, "isARepeat": repeat}
        event = SimpleNamespace(**{name: lambda x=x: x for name, x in answers.items()})
        return desk.monitors[where](event) is event

    events = SimpleNamespace(
        addGlobalMonitorForEventsMatchingMask_handler_=adder("elsewhere"),
        addLocalMonitorForEventsMatchingMask_handler_=adder("here"),
        removeMonitor_=desk.monitors.pop,
    )
    flags = {"NSEventModifierFlagControl": 1 << 18, "NSEventModifierFlagOption": 1 << 19}
    _module(monkeypatch, "AppKit", NSEvent=events, NSEventMaskKeyDown=1 << 10, **flags)
    _module(monkeypatch, "ApplicationServices", AXIsProcessTrusted=lambda: desk.is_trusted)
    desk.press = press
    return desk
