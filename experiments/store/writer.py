"""The one writer of a session. Callers only queue; a thread commits every 100 ms."""

import json
import sqlite3
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gazerig.calibration.clock_fit import ClockPair
from gazerig.calibration.listener import Event, Listener
from gazerig.calibration.samples import EyeEvent, Samples
from gazerig.calibration.tracker import TrackerInfo
from gazerig.experiments.store.schema import DATABASE, TrialRecord
from gazerig.stimuli.errors import UserError

COMMIT_EVERY_S = 0.1
LOCK = ".lock"
ADD_SAMPLES = "INSERT INTO samples (stream, packed) VALUES (?, ?)"


class WriteError(UserError):
    """The session cannot be written."""


class SessionWriter(Listener):
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = FileLock(folder / LOCK, timeout=0, thread_local=False)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise UserError(f"Another program is recording {folder.name}. Stop it first.") from error
        self._database = sqlite3.connect(folder / DATABASE, check_same_thread=False)
        self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        self._stream: int = self._database.execute("SELECT count(*) FROM streams").fetchone()[0]
        self._queue: deque[tuple[str, Sequence[Any]]] = deque()
        self._failure: Exception | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_committing, name="session writer", daemon=True)
        self._thread.start()

    def begin_stream(self, info: TrackerInfo) -> None:
        """What follows comes from a new connection to a tracker, with a clock fit of its own."""
        self._stream += 1
        self._add("INSERT INTO streams VALUES (?, ?)", self._stream, json.dumps(asdict(info)))

    def on_samples(self, samples: Samples) -> None:
        self._add(ADD_SAMPLES, self._stream, samples.tobytes())

    def on_eye_events(self, events: Sequence[EyeEvent]) -> None:
        for event in events:
            self._add("INSERT INTO eye_events VALUES (?, ?, ?, ?, ?, ?, ?)", self._stream, *event)

    def on_clock_pair(self, pair: ClockPair) -> None:
        self._add("INSERT INTO clock_pairs VALUES (?, ?, ?, ?)", self._stream, *pair)

    def on_event(self, event: Event) -> None:
        self._add("INSERT INTO events VALUES (NULL, ?, ?, ?)", event.time_ms, event.kind, json.dumps(event.data))

    def put_trial(self, record: TrialRecord) -> None:
        """Store a trial, or bring it up to date."""
        self._add("REPLACE INTO trials VALUES (?, ?, ?)", record.trial, record.repeat, json.dumps(asdict(record)))

    def add_table_fixations(self, rows: Iterable[Sequence[float]]) -> None:
        """Rows of trial, index, onset_ms, duration_ms, x_px and y_px, relative to the image."""
        for row in rows:
            self._add("INSERT INTO table_fixations VALUES (?, ?, ?, ?, ?, ?)", *row)

    def close(self) -> None:
        """Commit the rest, and fold the database into one file."""
        self._closing.set()
        self._thread.join()
        try:
            with closing(self._database):
                self._commit()
                self._database.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.Error as error:
            raise self._write_error(error) from error
        finally:
            self._lock.release()

    def _add(self, statement: str, *values: Any) -> None:
        self._queue.append((statement, values))
        if failure := self._failure:
            # Raised once, to stop the run; what is queued after it is tried again on closing.
            self._failure = None
            raise self._write_error(failure) from failure

    def _write_error(self, cause: Exception) -> WriteError:
        return WriteError(f"The session in {self.folder} cannot be written ({cause}). Check the free space.")

    def _keep_committing(self) -> None:
        try:
            while not self._closing.wait(COMMIT_EVERY_S):
                self._commit()
        except Exception as error:
            self._failure = error

    def _commit(self) -> None:
        batch = [self._queue.popleft() for _ in range(len(self._queue))]
        try:
            with self._database:
                for statement, group in groupby(batch, key=lambda item: item[0]):
                    rows = [values for _, values in group]
                    if statement == ADD_SAMPLES:  # one stream: another's start would have ended the group
                        rows = [(rows[0][0], b"".join(packed for _, packed in rows))]
                    self._database.executemany(statement, rows)
        except sqlite3.Error:
            self._queue.extendleft(reversed(batch))
            raise
