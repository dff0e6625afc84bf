"""Small pieces that several widgets are built from."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSpinBox,
    QWidget,
)

from app.arrays import Pixels


class Label(QLabel):
    """Always plain text: a file named "<b>.mp4" is shown as it is."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setProperty("role", role)

    def set_role(self, role: str) -> None:
        self.setProperty("role", role)
        self.style().polish(self)


def button(text: str, purpose: str, keys: str, *, checkable: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setCheckable(checkable)
    bind(made, purpose, keys)
    return made


def number(name: str, least: int, most: int, value: int = 0) -> QSpinBox:
    """It changes when the user has finished typing, not at each digit."""
    made = QSpinBox(minimum=least, maximum=most)
    made.setValue(value)
    made.setKeyboardTracking(False)
    made.setAccessibleName(name)
    return made


def choice(name: str, titles: dict[str, str], value: str, *, automatic: bool = True) -> QComboBox:
    made = QComboBox()
    for each, title in (({"auto": "Automatic"} if automatic else {}) | titles).items():
        made.addItem(title, each)
    made.setCurrentIndex(made.findData(value))
    made.setAccessibleName(name)
    return made


def bind(target: QAbstractButton, purpose: str, keys: str) -> None:
    """A shortcut that outlasts changes of the button's text, named in its tooltip."""
    sequence = QKeySequence(keys)
    QShortcut(sequence, target, target.click).setAutoRepeat(False)
    target.setToolTip(f"{purpose} ({sequence.toString(QKeySequence.SequenceFormat.NativeText)})")


def row(*widgets: QWidget, stretch: int | None = None) -> QHBoxLayout:
    """Side by side. The widget at index `stretch` takes the spare room."""
    layout = QHBoxLayout()
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, int(index == stretch))
    return layout


def to_image(pixels: Pixels) -> QImage:
    """A copy, in the format that Qt draws fastest."""
    height, width, _ = pixels.shape
    view = QImage(pixels.data, width, height, pixels.strides[0], QImage.Format.Format_RGB888)
    return view.convertToFormat(QImage.Format.Format_RGB32)
