"""What a newcomer meets first: the console's window, the demo, and a run of photographs."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measuring import GAZERIG, Figure, run_program
from benchmarks.model_studies import OSIE
from benchmarks.rigging import x_server
from gazerig.experiments.store.reader import Session

FLIP_MS = 1000 / 60


def run(quick: bool) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, x_server() as display:
        seconds = min(_until_the_console_shows(display) for _ in range(3))
        yield Figure("`gazerig` until the console's window shows", f"{seconds:.2f} s", "2 s", seconds <= 2)
        cost = run_program("env", "-u", "DISPLAY", *GAZERIG, "demo", "--out", Path(scratch) / "demo")
        yield Figure("`gazerig demo` without a display", str(cost), "60 s", cost.wall_s <= 60)
        yield from _photographs(Path(scratch), display, 2 if quick else 12)


def _until_the_console_shows(display: str) -> float:
    environment, start = os.environ | {"DISPLAY": display}, time.perf_counter()
    with subprocess.Popen(GAZERIG, env=environment) as console:
        search = ["xdotool", "search", "--onlyvisible", "--name", "^gazerig$"]
        while subprocess.run(search, env=environment, capture_output=True).returncode:
            if console.poll() is not None:
                raise RuntimeError("The console ended before its window showed.")
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        console.terminate()
    return seconds


def _photographs(folder: Path, display: str, count: int) -> Iterator[Figure]:
    (images := folder / "photos").mkdir()
    for path in sorted(OSIE.glob("images/*.jpg"))[:count]:
        shutil.copyfile(path, images / path.name)
    run_program(*GAZERIG, "new", folder / "study", "--images", images)
    options = "--participant", "p01", "--tracker", "mock", "--unattended"
    run_program("env", f"DISPLAY={display}", *GAZERIG, "run", folder / "study", *options)
    onsets, offsets = np.array([(t.onset_ms, t.offset_ms) for t in Session(folder / "study/sessions/p01").trials]).T
    errors = {
        "an image's 3 s": offsets - onsets - 3000,
        "the 1 s of grey": onsets[1:] - offsets[:-1] - 1000,
        "the onsets, counted from the first": onsets - onsets[0] - 4000 * np.arange(count),
    }
    for name, values in errors.items():
        worst_ms = np.abs(values).max()
        yield Figure(
            f"{count} photographs: worst error in {name}", f"{worst_ms:.1f} ms", "one flip", worst_ms <= FLIP_MS
        )
