"""Starting and ending the console."""

import os
import sys
from collections.abc import Callable

from PyQt6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PyQt6.QtWidgets import QApplication

from gazerig.app.console.background import end_children
from gazerig.app.console.theme import apply_theme
from gazerig.app.console.window import Console
from gazerig.app.failures import explain
from gazerig.app.signals import stopping_on_signals

NO_QT = "Error: The console cannot open its window. On Linux, install libxcb-cursor0 and libxkbcommon-x11-0."


def run_console(begin: Callable[[Console], object] | None = None) -> None:
    """Returns when the window has closed. `begin` is called once it is up."""
    qInstallMessageHandler(_exit_if_fatal)
    application = QApplication(["gazerig"])
    qInstallMessageHandler(None)
    apply_theme(application)
    console = Console()
    # Without a hook of ours, PyQt aborts the program on any exception in a slot.
    sys.excepthook = lambda _kind, error, _traceback: console.complain(explain(error))
    console.showMaximized()
    # Python runs a signal's handler only when Qt hands it control.
    heartbeat = QTimer()
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start(200)
    if begin:
        QTimer.singleShot(0, lambda: begin(console))
    try:
        with stopping_on_signals(lambda reason: QTimer.singleShot(0, lambda: console.shut_down(reason))):
            application.exec()
            console.hide()
            end_children()
    finally:
        sys.excepthook = sys.__excepthook__


def _exit_if_fatal(kind: QtMsgType, _context: object, _message: str | None) -> None:
    """Qt would abort, and dump core."""
    if kind == QtMsgType.QtFatalMsg:
        print(NO_QT, file=sys.stderr, flush=True)
        os._exit(1)
