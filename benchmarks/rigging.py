"""What the benchmarks that record sessions need around them."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any


def test_support(name: str) -> Any:
    """A module of tests/support."""
    if (folder := str(Path(__file__).parents[1] / "tests/support")) not in sys.path:
        sys.path.append(folder)
    return import_module(name)


@contextmanager
def x_server() -> Iterator[str]:
    """A private 1920x1080 X server, as a value for DISPLAY."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()
