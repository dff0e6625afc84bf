"""The prompts and sliders that make up `Controls`."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from app.models.pocket.prompts import known_looks, looks_in
from app.pipeline.controls import LONGEST_PROMPT, Controls
from app.ui.parts import Label, ShareSlider, column


class PromptBox(QWidget):
    """A line of text, and under it what Pocket makes of it."""

    def __init__(self, title: str, example: str, text: str) -> None:
        super().__init__()
        self.edit = QLineEdit(placeholderText=example, maxLength=LONGEST_PROMPT)
        self.edit.setClearButtonEnabled(True)
        self.edit.setAccessibleName(title)
        self.edit.setAcceptDrops(False)  # a file dropped here is for the window
        self.reading = Label(wrap=True)
        self.reading.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for widget in (Label(title, "heading"), self.edit, self.reading):
            layout.addWidget(widget)
        self.edit.textChanged.connect(self._read)
        self.edit.returnPressed.connect(self.edit.clearFocus)  # so that digits are keys again
        self.show_text(text)

    def show_text(self, text: str) -> None:
        self.edit.setText(text)
        self.edit.setCursorPosition(0)
        self._read(text)  # the text may be the same, and the looks not

    def _read(self, text: str) -> None:
        looks = looks_in(text)
        if looks:
            self.reading.setText(f"Understood: {' + '.join(looks)}")
        elif text.strip():
            self.reading.setText(f"No look named yet. Pocket knows {known_looks()}.")
        else:
            self.reading.clear()
        self.reading.set_role("understood" if looks else "warning")


class Steering(QWidget):
    changed = Signal()

    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self.prompt = PromptBox("Prompt", "a watercolour sketch", controls.prompt)
        self.second = PromptBox("Second prompt", "another look to blend in", controls.second_prompt)
        self.blend = ShareSlider("Blend", controls.blend)
        self._strength = controls.strength  # None until the user has a wish
        self._usual_strength = 1.0
        self.strength = ShareSlider("Strength", 1 if self._strength is None else self._strength)
        self.blend.setToolTip("From all of the prompt to all of the second prompt")
        self.strength.setToolTip("From the source picture to the full look")
        column(self, self.prompt, self.second, self.blend, self.strength).setSpacing(6)
        for box in (self.prompt, self.second):
            box.edit.textChanged.connect(self._change)
        self.blend.slider.valueChanged.connect(self._change)
        self.strength.slider.valueChanged.connect(self._set_strength)
        self._change()

    def controls(self) -> Controls:
        return Controls(
            prompt=self.prompt.edit.text(),
            second_prompt=self.second.edit.text(),
            blend=self.blend.share(),
            strength=self._strength,
        )

    def show_controls(self, controls: Controls) -> None:
        self.prompt.show_text(controls.prompt)
        self.second.show_text(controls.second_prompt)
        self.blend.slider.setValue(round(100 * controls.blend))
        self._show_strength(controls.strength)

    def use_look(self, prompt: str, second: bool) -> None:
        (self.second if second else self.prompt).show_text(prompt)

    def suit(self, *, any_prompt: bool, default_strength: float) -> None:
        """Follow the model that is painting."""
        for box in (self.prompt, self.second):
            box.reading.setVisible(not any_prompt)
        self._usual_strength = default_strength
        self._show_strength(self._strength)

    def forget_strength(self) -> None:
        self._strength = None
        self._change()

    def _show_strength(self, strength: float | None) -> None:
        share = self._usual_strength if strength is None else strength
        self.strength.slider.setValue(round(100 * share))
        self._strength = strength
        self._change()

    def _set_strength(self) -> None:
        self._strength = self.strength.share()
        self._change()

    def _change(self) -> None:
        self.blend.setEnabled(bool(self.second.edit.text().strip()))
        self.changed.emit()
