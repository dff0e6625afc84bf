"""The looks, as thumbnails of the user's own picture."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QGuiApplication, QImage, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QAbstractButton, QFrame, QHBoxLayout, QSizePolicy

from app.arrays import Pixels
from app.ui.parts import bind, to_image
from app.ui.theme import colour

CARD = QSize(118, 74)


class LookCard(QAbstractButton):
    def __init__(self, name: str, description: str, keys: str) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.in_use = False
        self.setText(name.capitalize())
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(56)
        self.setMaximumWidth(CARD.width() * 5 // 4)
        bind(self, f"{description}. Shift-click to blend it in", keys)

    def sizeHint(self) -> QSize:
        return CARD + QSize(0, self.fontMetrics().height() + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(2, 2, self.width() - 4, CARD.height() - 4)
        lit = self.hasFocus() or self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setBrush(self._covering(area))
            rim = "text" if lit else "accent" if self.in_use else "line"
            painter.setPen(QPen(colour(rim), 1 if rim == "line" else 2.5))
            painter.drawRoundedRect(area, 7, 7)
            painter.setPen(colour("accent" if self.in_use else "quiet"))
            title = self.fontMetrics().elidedText(
                self.text(), Qt.TextElideMode.ElideRight, self.width()
            )
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, title
            )

    def _covering(self, area: QRectF) -> QBrush:
        if self.image is None:
            return QBrush(colour("raised"))
        ratio = self.devicePixelRatioF()
        image = self.image.scaled(
            (area.size() * ratio).toSize(),
            Qt.AspectRatioMode.KeepAspectRatioByExpanding,
            Qt.TransformationMode.SmoothTransformation,
        )
        corner = area.center() - QRectF(image.rect()).center() / ratio
        brush = QBrush(image)
        brush.setTransform(
            QTransform().translate(corner.x(), corner.y()).scale(1 / ratio, 1 / ratio)
        )
        return brush


class LookStrip(QFrame):
    picked = Signal(str, bool)
    """A look's name, and whether it is for the second prompt."""

    def __init__(self, descriptions: dict[str, str]) -> None:
        super().__init__()
        self.setObjectName("looks")
        self.cards = {
            name: LookCard(name, description, f"Ctrl+{key}")
            for key, (name, description) in enumerate(descriptions.items(), 1)
        }
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 8)
        layout.addStretch()
        for name, card in self.cards.items():
            card.clicked.connect(lambda _=False, name=name: self._pick(name))
            layout.addWidget(card, 100)
        layout.addStretch()

    def show_thumbnail(self, look: str, pixels: Pixels, *, mirror: bool) -> None:
        self.cards[look].image = to_image(pixels[:, ::-1].copy() if mirror else pixels)
        self.cards[look].update()

    def mark(self, looks: set[str]) -> None:
        for name, card in self.cards.items():
            card.in_use = name in looks
            card.update()

    def _pick(self, name: str) -> None:
        shift = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        self.picked.emit(name, bool(shift))
