"""What every benchmark topic measures with."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

SHARED = Path(__file__).parents[2] / "shared"
GAZERIG = [sys.executable, "-m", "gazerig.app"]


@dataclass(frozen=True)
class Figure:
    """One row of the output. `met` is None where there is no target."""

    what: str
    measured: str
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Cost:
    wall_s: float
    peak_mb: float
    output: str

    def __str__(self) -> str:
        return f"{self.wall_s:.2f} s, {self.peak_mb:.0f} MB"


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time, over all threads, of several calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def run_program(*command: object) -> Cost:
    """Run a command that has to succeed. Its memory is sampled, and summed over its child processes."""
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.01 if time.perf_counter() - start < 3 else 0.1)
        wall_s = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{output}")
    return Cost(wall_s, peak / 1e6, output)
