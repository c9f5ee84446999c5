"""Ctrl-C and the system's requests to end, turned into an orderly stop."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

REASONS = {
    "SIGINT": "Ctrl-C was pressed",
    "SIGBREAK": "Ctrl-Break was pressed",
    "SIGTERM": "the system asked the program to end (SIGTERM)",
    "SIGHUP": "the terminal was closed",
}
INSIST_AFTER_S = 10.0


@contextmanager
def stopping_on_signals(stop: Callable[[str], object]) -> Iterator[None]:
    """Call `stop` with the reason. Asking again much later interrupts whatever hangs."""
    asked: list[float] = []

    def handle(number: int, _frame: object) -> None:
        asked.append(time.monotonic())
        if asked[-1] - asked[0] > INSIST_AFTER_S:
            raise KeyboardInterrupt
        stop(REASONS[signal.Signals(number).name])

    numbers = [getattr(signal, name) for name in REASONS if hasattr(signal, name)]
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
