"""`gazerig analyze` from start to report: on the first paper's whole study, again, and on ten times the images."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import GAZERIG, Cost, Figure, run_program
from benchmarks.model_studies import first_papers_study, osie_study

CLASSIC = "center,sift-gray,sift-hsv,sift-lab,object-kl,itti,gbvs,torralba,judd"


def run(quick: bool) -> Iterator[Figure]:
    objects, views, people = (2, 3, 3) if quick else (5, 19, 24)
    with tempfile.TemporaryDirectory() as parent:
        study = first_papers_study(Path(parent), objects, views, people)
        first, again = _analyze(study, CLASSIC), _analyze(study, CLASSIC)
        what = f"{people} simulated people, {objects * views} padded 1920x1080 images, nine models, two processes"
        yield Figure(what, str(first), "< 180 s, < 2000 MB", first.wall_s < 180 and first.peak_mb < 2000)
        share = again.wall_s / first.wall_s
        yield Figure("Again, with nothing changed", f"{again}: {share:.0%} of the first", "< 10%", share < 0.1)

        # With the cheapest models, so that whatever grows faster than the number of images has nowhere to hide.
        count = 4 if quick else 60
        few, many = (_analyze(osie_study(Path(parent), each), "itti,gbvs") for each in (count, 10 * count))
        slower, larger = many.wall_s / few.wall_s, many.peak_mb / few.peak_mb
        measured = f"{many} against {few}: {slower:.1f} times as long, {larger:.2f} times the memory"
        what = f"{10 * count} against {count} OSIE images, with `center`, `itti` and `gbvs`"
        yield Figure(what, measured, "<= 10 times, <= 1.25 times", slower <= 10 and larger <= 1.25)


def _analyze(study: Path, models: str) -> Cost:
    return run_program(*GAZERIG, "analyze", study, "--models", models, "--jobs", 2)
