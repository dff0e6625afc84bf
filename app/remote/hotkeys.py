"""Keys that work while another program has the focus, through pynput."""

import os
import sys
from collections.abc import Callable
from functools import partial

from app.errors import UserError
from app.extras import extra
from app.presets import KEYS


class Hotkeys:
    """Ctrl+Alt and a digit: a digit alone would fire whenever it was typed."""

    def __init__(self, hear: Callable[[int], None]) -> None:
        if sys.platform == "linux" and os.environ.get("WAYLAND_DISPLAY"):
            raise UserError("Wayland allows no global keys. Use OSC or MIDI instead.")
        keyboard = extra("pynput.keyboard", "Listening for keys everywhere", "keys")
        actions = {f"<ctrl>+<alt>+{key}": partial(hear, key) for key in KEYS}
        if sys.platform == "win32":  # where a digit with Ctrl comes only as its key's code
            actions |= {f"<ctrl>+<alt>+<{ord(str(key))}>": partial(hear, key) for key in KEYS}
        self._listener = keyboard.GlobalHotKeys(actions)
        self._listener.start()

    def close(self) -> None:
        self._listener.stop()
