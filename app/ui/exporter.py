"""Exports the open file as it is being painted, with progress over the picture."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from app.files import unused
from app.media.pictures import is_picture
from app.media.sources import Playback
from app.pipeline.studio import Studio
from app.ui.overlay import Overlay
from app.ui.panel import Panel

KINDS = "Videos and pictures (*.mp4 *.mov *.mkv *.png *.jpg)"


class Exporter(QObject):
    def __init__(self, panel: Panel, overlay: Overlay, studio: Studio) -> None:
        super().__init__(panel)
        self._panel, self._overlay, self._studio = panel, overlay, studio
        panel.export.clicked.connect(self._browse)

    def refresh(self) -> None:
        export, notice = self._studio.export, self._overlay.export
        is_file = isinstance(self._panel.sources.source, Playback)
        if export and not export.is_over:
            notice.show_progress(export.done)
        else:
            notice.hide()
        can_start = is_file and self._studio.latest is not None and (not export or export.is_over)
        self._panel.export.setEnabled(can_start)

    def _browse(self) -> None:
        if not isinstance(source := self._panel.sources.source, Playback):
            return
        suffix = ".png" if is_picture(source.path) else ".mp4"
        usual = unused(source.path.with_name(f"{source.path.stem} painted{suffix}"))
        if chosen := QFileDialog.getSaveFileName(self._panel, "Export", str(usual), KINDS)[0]:
            with self._overlay.saving.catching():
                self._start(source.path, Path(chosen if Path(chosen).suffix else chosen + suffix))

    def _start(self, source: Path, target: Path) -> None:
        self._studio.start_export(source, target)
        assert self._studio.export
        self._overlay.saving.hide()
        self._overlay.export.say(f"Exporting {target.name}", can_dismiss=False)
        self._overlay.export.offer("Cancel", self._studio.export.cancel)
        self.refresh()
