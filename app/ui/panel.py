"""The side panel: source and model at the top, steering in the middle, recording at the bottom."""

from PySide6.QtWidgets import QFrame, QVBoxLayout

from app.settings import Settings
from app.ui.model_picker import ModelPicker
from app.ui.parts import Label, button, row
from app.ui.source_picker import SourcePicker
from app.ui.steering import Steering


class Panel(QFrame):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setFixedWidth(max(290, 17 * self.fontMetrics().height()))
        self.sources = SourcePicker()
        self.open = button("Open…", "Paint a video or a picture", "Ctrl+O")
        self.mirror = button("Mirror", "Flip the preview only", "Ctrl+Shift+M", checkable=True)
        self.compare = button("Before / after", "Split the preview only", "Ctrl+B", checkable=True)
        self.mirror.setChecked(settings.mirror)
        self.compare.setChecked(settings.compare)
        self.models = ModelPicker(settings.model)
        self.expert = button("Settings…", "Live2Diff's styles and settings", "Ctrl+,")
        self.steering = Steering(settings.controls())
        self.snapshot = button("Snapshot", "Save this frame", "Ctrl+S")
        self.record = button("", "Start or stop recording", "Ctrl+R", checkable=True)
        self.record.setObjectName("record")
        self.show_take(None)
        self.allow_saving(False)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 16, 18, 16)
        layout.setSpacing(8)
        layout.addWidget(Label("Source", "heading"))
        layout.addLayout(row(self.sources, self.open, stretch=0))
        layout.addLayout(row(self.mirror, self.compare))
        layout.addSpacing(8)
        layout.addWidget(Label("Model", "heading"))
        layout.addLayout(row(self.models, self.expert, stretch=0))
        layout.addSpacing(8)
        layout.addWidget(self.steering)
        layout.addStretch()
        layout.addWidget(self.snapshot)
        layout.addWidget(self.record)

    def allow_saving(self, allowed: bool) -> None:
        self.record.setEnabled(allowed)
        self.snapshot.setEnabled(allowed)

    def show_take(self, seconds: float | None) -> None:
        self.record.setChecked(seconds is not None)
        self.record.setText("●  Record" if seconds is None else f"■  Stop   {clock(seconds)}")


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
