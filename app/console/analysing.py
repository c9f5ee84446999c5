"""The process that analyses a study for the console."""

import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from gazerig.app.failures import explain


def analyse(pipe: Connection, folder: Path) -> None:
    """Sends progress as tuples, then the report's path or a message. It ends when the console hangs up."""
    from gazerig.analysis.pipeline import analyze

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ConnectionError):
        try:
            pipe.send([analyze(folder, None, lambda *progress: pipe.send([progress]))])
        except ConnectionError:
            raise
        except Exception as error:
            pipe.send([explain(error)])
