"""Work that must not hold up the console: short jobs in a thread, long ones in a process."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from gazerig.app.failures import explain

LISTEN_EVERY_MS = 10
END_WITHIN_S = 10.0


class Jobs(QObject):
    """Runs jobs one after another, and hands each result to the console's thread."""

    _finished = pyqtSignal(object)

    def __init__(self, failed: Callable[[str], object]) -> None:
        super().__init__()
        self._failed, self._pool = failed, ThreadPoolExecutor(1)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self, work: Callable[[], Any], then: Callable[[Any], object], failed: Callable[[str], object] | None = None
    ) -> None:
        def report(job: Future[Any]) -> None:
            with suppress(RuntimeError):  # the console has closed meanwhile
                self._finished.emit((job, then, failed or self._failed))

        self._pool.submit(work).add_done_callback(report)

    def _deliver(self, result: tuple[Future[Any], Callable[[Any], object], Callable[[str], object]]) -> None:
        job, then, failed = result
        if job.cancelled():
            return
        if error := job.exception():
            failed(explain(error))
        else:
            then(job.result())

    def cancel(self) -> None:
        """Drop the jobs that have not begun."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._pool = ThreadPoolExecutor(1)


class Child(QObject):
    """A spawned process that calls `target(pipe, *arguments)`, and sends lists of messages."""

    received = pyqtSignal(list)
    ended = pyqtSignal()

    def __init__(self, target: Callable[..., None], *arguments: object) -> None:
        super().__init__()
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=target, args=(theirs, *arguments))
        self.process.start()
        theirs.close()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._listen)
        self._timer.start(LISTEN_EVERY_MS)

    def send(self, message: object) -> None:
        with suppress(OSError):
            self._pipe.send(message)

    def hang_up(self) -> None:
        """The process takes that as the sign to end."""
        self._timer.stop()
        self._pipe.close()

    def _listen(self) -> None:
        alive, messages = self.process.is_alive(), []
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                messages += self._pipe.recv()
        if messages:
            self.received.emit(messages)
        if not alive:
            self._timer.stop()
            self._pipe.close()
            self.ended.emit()


def end_children() -> None:
    """Wait for the processes that were hung up on, and end any that does not notice."""
    for process in multiprocessing.active_children():
        process.join(END_WITHIN_S)
        process.kill()
