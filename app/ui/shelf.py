"""Under the picture: Pocket's looks, or Live2Diff's presets, whichever is painting."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from app.media.frame import Frame
from app.media.sizes import Size, fill
from app.models.live2diff.presets import PRESETS
from app.models.pocket.looks import LOOKS
from app.models.pocket.prompts import looks_in
from app.pipeline.controls import Controls
from app.ui.look_strip import LookStrip

NAMES = {prompt: name for name, prompt in PRESETS.items()}


class Shelf(QStackedWidget):
    picked = Signal(str, bool)
    """A prompt, and whether it is to be the second."""

    def __init__(self) -> None:
        super().__init__()
        self.looks = LookStrip({look.name: look.description for look in LOOKS})
        self.presets = LookStrip({name: prompt.capitalize() for name, prompt in PRESETS.items()})
        self._on_show = ""  # the preset that is being painted, unblended
        self.addWidget(self.looks)
        self.addWidget(self.presets)
        self.looks.picked.connect(self.picked)
        self.presets.picked.connect(lambda name, second: self.picked.emit(PRESETS[name], second))

    def mark(self, controls: Controls) -> None:
        first, second = controls.prompt, controls.second_prompt
        self.looks.mark({*looks_in(first), *looks_in(second)})
        self.presets.mark({NAMES.get(first, ""), NAMES.get(second, "")})
        self._on_show = "" if second.strip() else NAMES.get(first, "")

    def glimpse(self, frame: Frame, *, mirror: bool) -> None:
        """Live2Diff has no time to paint thumbnails, so a preset keeps its last live picture."""
        if self._on_show and self.currentWidget() is self.presets:
            small = fill(frame.pixels, Size(256, 160)).copy()
            self.presets.show_thumbnail(self._on_show, small, mirror=mirror)
