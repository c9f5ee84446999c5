"""Making and running the demo's study."""

import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path

from gazerig.app.demo.drawing import draw_stimuli
from gazerig.app.simulation import simulate
from gazerig.experiments.creation import create_study
from gazerig.experiments.study import Study

COHORT = 12


def make_demo_study(folder: Path | None) -> Study:
    if folder is None:
        names = (Path(f"gazerig-demo-{number}" if number > 1 else "gazerig-demo") for number in itertools.count(1))
        folder = next(path for path in names if not path.exists())
    with tempfile.TemporaryDirectory() as scratch:
        outlines = draw_stimuli(Path(scratch))
        return create_study(folder, "free-viewing", Path(scratch), outlines)


def simulate_cohort(study: Study, progress: Callable[[str, int, int], None]) -> None:
    for done, _ in enumerate(simulate(study, COHORT), 1):
        progress("Simulating participants", done, COHORT)
