"""The main window: it passes intents to the studio, and the studio's events to the widgets."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QGridLayout, QMainWindow, QWidget

from app.errors import UserError
from app.log import log
from app.media.sources import Source, parse_source
from app.pipeline import events
from app.pipeline.setup import Setup
from app.pipeline.studio import Studio
from app.settings import Settings
from app.ui.expert import Expert
from app.ui.overlay import Overlay
from app.ui.panel import Panel
from app.ui.shelf import Shelf
from app.ui.status_line import StatusLine
from app.ui.viewer import Viewer


class Window(QMainWindow):
    happened = Signal(object)
    """Every event of the studio, from whichever thread."""
    settings_changed = Signal()

    def __init__(self, setup: Setup, settings: Settings) -> None:
        super().__init__()
        self._address = settings.source
        self.viewer, self.shelf = Viewer(settings.divider), Shelf()
        self.panel, self.status = Panel(settings), StatusLine()
        self.overlay = Overlay(self.viewer)
        self.expert = Expert(self, setup, settings.controls())
        self._lay_out(settings.geometry)
        self.overlay.wait("Loading the model…")

        self.happened.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self.studio = Studio(setup, settings.controls(), self.happened.emit)
        self._connect()
        self._steer()

    def settings(self) -> Settings:
        return Settings().holding(
            self._setup(),
            self.studio.worker.controls,
            source=self._address,
            mirror=self.panel.mirror.isChecked(),
            compare=self.panel.compare.isChecked(),
            divider=self.viewer.divider,
            geometry=bytes(self.saveGeometry().toBase64().data()).decode(),
        )

    def choose(self, source: Source) -> None:
        """Paint this source, now and at the next start."""
        self._address = source.address
        self.overlay.source.hide()
        self.panel.sources.select(source)
        self.settings_changed.emit()

    def record(self, on: bool, path: Path | None = None) -> None:
        with self._saving():
            if on:
                self.studio.start_recording(path)
            else:
                self.studio.stop_recording()
        self._tick()

    def snapshot(self, path: Path | None = None) -> None:
        with self._saving():
            self.studio.snapshot(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._open(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()  # finishing a recording can take a moment
        self.overlay.download.withdraw()
        self.studio.close()
        super().closeEvent(event)

    def _lay_out(self, geometry: str) -> None:
        self.setWindowTitle("Allaprima")
        self.setAcceptDrops(True)
        self.setStatusBar(self.status)
        self.setCentralWidget(QWidget())
        grid = QGridLayout(self.centralWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.panel, 0, 1, 2, 1)
        grid.addWidget(self.viewer, 0, 0)
        grid.addWidget(self.shelf, 1, 0)
        grid.setRowStretch(0, 1)
        if not self.restoreGeometry(QByteArray.fromBase64(geometry.encode("ascii", "ignore"))):
            room = self.screen().availableSize() * 0.92
            self.resize(min(1380, room.width()), min(760, room.height()))
        self.panel.steering.prompt.edit.setFocus()

    def _connect(self) -> None:
        panel = self.panel
        panel.sources.chosen.connect(self.choose)
        panel.sources.ready.connect(lambda source: self.studio.watch(source))
        panel.sources.refused.connect(lambda why: self.happened.emit(events.SourceFailed(why)))
        panel.open.clicked.connect(self._browse)
        panel.record.clicked.connect(lambda on: self.record(on))
        panel.snapshot.clicked.connect(lambda: self.snapshot())
        panel.models.chosen.connect(self._change_model)
        panel.expert.clicked.connect(self.expert.show)
        self.expert.setup_changed.connect(self._set_up)
        self.expert.controls_changed.connect(self._steer)
        self.overlay.download.finished.connect(self._set_up)
        for signal in (panel.steering.changed, panel.mirror.toggled, panel.compare.toggled):
            signal.connect(self._steer)
        self.viewer.divider_moved.connect(self.settings_changed)
        self.shelf.picked.connect(panel.steering.use_look)
        QShortcut(QKeySequence("Ctrl+Q"), self, self.close)
        timer = QTimer(self, interval=250)
        timer.timeout.connect(self._tick)
        timer.start()

    def _setup(self) -> Setup:
        return self.expert.setup(replace(self.studio.worker.setup, model=self.panel.models.choice))

    def _set_up(self) -> None:
        self.overlay.style.hide()
        self.overlay.fault.hide()
        self.studio.worker.setup = self._setup()
        self.settings_changed.emit()

    def _change_model(self) -> None:
        self.overlay.download.withdraw()
        self.panel.steering.forget_strength()  # the same figure means more to one than the other
        self._set_up()

    def _steer(self) -> None:
        self.studio.worker.controls = self.expert.controls(self.panel.steering.controls())
        self.shelf.mark(self.studio.worker.controls)
        self.viewer.set_view(
            mirror=self.panel.mirror.isChecked(), compare=self.panel.compare.isChecked()
        )
        self.settings_changed.emit()

    def _browse(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Paint a video or a picture")
        if path:
            self._open(path)

    def _open(self, path: str) -> None:
        try:
            self.choose(parse_source(path))
        except UserError as error:
            self.overlay.source.say(str(error), fault=True)

    def _tick(self) -> None:
        take = self.studio.take
        self.panel.show_take(time.perf_counter() - take.started if take else None)
        self.status.refresh(self.studio.worker.dropped)
        if self.viewer.frame:
            self.shelf.glimpse(self.viewer.frame, mirror=self.panel.mirror.isChecked())

    def _show(self, event: events.Event) -> None:
        if isinstance(event, events.Failed | events.SourceNews) and event.message:
            log.warning("%s", event.message)
        match event:
            case events.Painted() if frame := self.studio.screen.poll():
                if self.viewer.frame is None:
                    self.overlay.wait("")
                    self.panel.allow_saving(True)
                self.viewer.show_frame(frame)
                self.status.count(frame)
            case events.Thumbnail(look, pixels):
                self.shelf.looks.show_thumbnail(look, pixels, mirror=self.panel.mirror.isChecked())
            case events.Loaded(model, backend, note, strength, _, activity, rates, sharing):
                any_prompt = model != "Pocket"
                self.panel.steering.suit(any_prompt=any_prompt, default_strength=strength)
                self.shelf.setCurrentWidget(self.shelf.presets if any_prompt else self.shelf.looks)
                self.status.show_model(model, backend, activity, sharing)
                self.expert.show_rates(rates)
                if not activity or note != self.overlay.model.label.text():  # it may be dismissed
                    self.overlay.model.say(note)
                if self.overlay.progress.text():
                    self.overlay.wait(f"Preparing {model}. The first start takes longest.")
            case events.CardsFound(titles):
                self.expert.devices.offer(titles)
            case events.Saved(path):
                self.overlay.saving.say(f"Saved {path.name}", folder=path.resolve().parent)
            case events.SavingFailed(message):
                self.overlay.saving.say(message, fault=True)
            case events.StyleRefused(message, kept):
                self.expert.styles.show_style(kept)
                self.overlay.style.say(message, fault=True)
            case events.WeightsMissing(_, spec):
                self.overlay.download.offer(spec)
            case events.SourceFailed(message) | events.SourceNews(message):
                self._show_source_trouble(message)
            case events.Failed(message):
                self.overlay.fault.say(message, fault=True)
                self.overlay.fault.offer("Load again", self._set_up)
                self.overlay.wait("")

    def _show_source_trouble(self, message: str) -> None:
        self.overlay.source.say(message, fault=True)
        if message:
            self.overlay.wait("")
            for other in self.panel.sources.others():
                self.overlay.source.offer(f"Use {other.name}", partial(self.choose, other))

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.happened.emit(events.SavingFailed(str(error)))
