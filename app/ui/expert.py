"""Live2Diff's settings, in a window of their own so that the picture stays in view."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPushButton, QVBoxLayout, QWidget

from app.pipeline.controls import LONGEST_PROMPT, RANGES, Controls
from app.pipeline.setup import MOST_STEPS, Setup
from app.ui.parts import Label, number, row
from app.ui.style_editor import StyleEditor

SWITCHES = {
    "rewarm": "Warm up again once a change has settled",
    "skip_still": "Do not repaint while nothing moves",
    "smooth_depth": "Steady the depth map's range",
}


class Expert(QDialog):
    controls_changed = Signal()
    setup_changed = Signal()

    def __init__(self, parent: QWidget, setup: Setup, controls: Controls) -> None:
        super().__init__(parent)
        self.setWindowTitle("Live2Diff settings")
        self.styles = StyleEditor(setup.style)
        self.template = QLineEdit(controls.template, maxLength=LONGEST_PROMPT)
        self.template.setPlaceholderText("trigger words, {}")
        self.template.setAccessibleName("Template")
        self.steps = number("Steps", 1, MOST_STEPS, setup.steps)
        self.steps.setToolTip("More are finer and slower. A change loads the model again.")
        self.seed = number("Seed", *RANGES["seed"], controls.seed)
        self.depth_every = number(
            "Frames for each depth map", *RANGES["depth_every"], controls.depth_every
        )
        self.switches = {name: QCheckBox(text) for name, text in SWITCHES.items()}

        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 16, 18, 16)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        layout.addWidget(self.styles)
        layout.addWidget(Label("Words around the prompt", "heading"))
        layout.addWidget(self.template)
        layout.addSpacing(12)
        layout.addWidget(Label("Painting", "heading"))
        for box in (self.steps, self.seed, self.depth_every):
            layout.addLayout(row(Label(box.accessibleName()), box, stretch=0))
        for name, switch in self.switches.items():
            switch.setChecked(getattr(controls, name))
            switch.toggled.connect(self.controls_changed)
            layout.addWidget(switch)
        for push in self.findChildren(QPushButton):
            push.setAutoDefault(False)  # Enter ends a number, and must not open a file dialog

        for signal in (self.styles.changed, self.steps.valueChanged):
            signal.connect(self.setup_changed)
        for signal in (
            self.template.textChanged,
            self.seed.valueChanged,
            self.depth_every.valueChanged,
        ):
            signal.connect(self.controls_changed)

    def setup(self, rest: Setup) -> Setup:
        return replace(rest, steps=self.steps.value(), style=self.styles.value)

    def controls(self, rest: Controls) -> Controls:
        return replace(
            rest,
            template=self.template.text(),
            seed=self.seed.value(),
            depth_every=self.depth_every.value(),
            rewarm=self.switches["rewarm"].isChecked(),
            skip_still=self.switches["skip_still"].isChecked(),
            smooth_depth=self.switches["smooth_depth"].isChecked(),
        )
