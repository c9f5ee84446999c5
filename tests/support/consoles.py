"""The real console, driven from inside as an operator would drive it."""

import time

from PyQt6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel


def pass_time(duration_s):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * duration_s), loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until(condition, timeout_s=90):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        pass_time(0.05)
    return result


def find_button(window, text):
    buttons = window.findChildren(QAbstractButton)
    return next((b for b in buttons if b.text().startswith(text) and b.isVisible() and b.isEnabled()), None)


def click(window, text):
    """Wait for a usable button whose text starts so, and click it."""
    QTest.mouseClick(until(lambda: find_button(window, text)), Qt.MouseButton.LeftButton)


def dialog(window):
    return until(lambda: next((found for found in window.findChildren(QDialog) if found.isVisible()), None))


def shown_text(window):
    return "\n".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def reads(window, text):
    until(lambda: text in shown_text(window))
