"""Opens the window and runs until it closes."""

import os
import signal
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from app.console import console
from app.desktop import stay_awake
from app.errors import UserError
from app.log import log_strays
from app.media.sources import Source, first_source
from app.pipeline.setup import Setup
from app.settings import Settings, SettingsFile
from app.ui.errand import Errand, ErrandRunner
from app.ui.memory import Memory
from app.ui.theme import apply_theme
from app.ui.window import Window


def launch(
    setup: Setup,
    source: Source | None,
    settings: Settings,
    file: SettingsFile,
    errand: Errand,
    on_open: Callable[[Window], None] = lambda _: None,
) -> list[Path]:
    """Returns the files that were saved. A run with a duration leaves the settings as they were."""
    application = _application()
    log_strays()
    _awake = stay_awake()
    window = Window(setup, settings)
    try:
        on_open(window)
        runner = ErrandRunner(window, errand)
        memory = Memory(window, file) if errand.duration is None else None
        window.overlay.settings.say(file.problem, fault=True)
        window.show()
        window.go_on_air()
        if source:
            window.choose(source)
        else:
            source, note = first_source(settings.source)
            window.overlay.source.say(note)
            window.panel.sources.select(source)
            if note:
                console.print(note)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: window.close())
        application.exec()
    finally:
        window.close()
    application.processEvents()  # news of the last recording
    if memory:
        memory.save()
    if runner.fault:
        raise UserError(runner.fault)
    return runner.saved


def _application() -> QApplication:
    qInstallMessageHandler(_exit_if_fatal)
    application = QApplication(["allaprima"])
    qInstallMessageHandler(None)
    application.setApplicationName("Allaprima")
    apply_theme(application)
    return application


def _exit_if_fatal(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    """Qt aborts when it cannot reach a display, and blames the wrong library."""
    if kind == QtMsgType.QtFatalMsg:
        console.print(
            "The window cannot open, because Qt cannot reach a display. "
            "Check DISPLAY and QT_QPA_PLATFORM; with QT_DEBUG_PLUGINS=1, Qt says what it tried."
        )
        os._exit(1)
    if os.environ.get("QT_DEBUG_PLUGINS"):
        console.print(message)
