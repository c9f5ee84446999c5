"""Every command on a usual study and on one ten times as large, with inputs that nothing was tuned to."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.made_up import draw_images
from benchmarks.measuring import GAZERIG, Cost, Figure, run_program

GROWTH = 10
LEEWAY = 1.2
"""For the noise of one timing."""
LIMITS_S = {"plan": 2, "check, the first time": 2, "check": 2}


def run(quick: bool) -> Iterator[Figure]:
    images, people = (6, 2) if quick else (95, 24)
    fastest_s = min(run_program(*GAZERIG, "--help").wall_s for _ in range(3))
    yield Figure("`--help`", f"{fastest_s:.2f} s", "0.3 s", fastest_s <= 0.3)
    with tempfile.TemporaryDirectory(prefix="études à ") as scratch:
        usual, large = Path(scratch) / "usual", Path(scratch) / "large"
        designing = _designing(usual, images, people), _designing(large, GROWTH * images, people)
        yield from _compared(f"{images}, then {GROWTH * images} images", *designing)
        larger = Path(scratch) / "cohort"
        run_program(*GAZERIG, "new", larger / "study", "--images", usual / "images")
        cohorts = _cohort(usual, people), _cohort(larger, GROWTH * people)
        yield from _compared(f"{people}, then {GROWTH * people} people", *cohorts)


def _compared(sizes: str, usual: dict[str, Cost], large: dict[str, Cost]) -> Iterator[Figure]:
    for name, cost in usual.items():
        growth = max(large[name].wall_s / cost.wall_s, large[name].peak_mb / cost.peak_mb)
        met = growth <= GROWTH * LEEWAY and cost.wall_s <= LIMITS_S.get(name, np.inf)
        target = f"{LIMITS_S[name]} s; linear" if name in LIMITS_S else "linear"
        yield Figure(
            f"`{name}`: {sizes}".replace(", the first time`", "`, the first time"),
            f"{cost}; {large[name]}",
            target,
            met,
        )


def _timed(commands: dict[str, list[object]]) -> dict[str, Cost]:
    return {name: run_program(*GAZERIG, *arguments) for name, arguments in commands.items()}


def _designing(folder: Path, count: int, people: int) -> dict[str, Cost]:
    images, study = draw_images(folder / "images", count), folder / "study"
    return _timed(
        {
            "new": ["new", study, "--images", images],
            "plan": ["plan", study, "--participants", people],
            "check, the first time": ["check", study],
            "check": ["check", study],
            "saliency --model itti": ["saliency", images, "--model", "itti", "--out", folder / "maps"],
        }
    )


def _cohort(folder: Path, people: int) -> dict[str, Cost]:
    study, copy, backups = folder / "study", folder / "copy", folder / "backups"
    backups.mkdir()
    costs = _timed(
        {
            "simulate": ["simulate", study, "--participants", people],
            "verdict": ["verdict", study],
            "clips": ["clips", study],
            "backup": ["backup", study, "--to", backups],
            "analyze --models gbvs": ["analyze", study, "--models", "gbvs"],
            "export --bids": ["export", study, "--bids", folder / "bids"],
            "export --tables --parquet": ["export", study, "--tables", folder / "tables", "--parquet"],
        }
    )
    columns = ["participant", "image", "index", "onset_ms", "duration_ms", "x_px", "y_px"]
    pd.read_csv(study / "results/fixations.csv")[columns].to_csv(folder / "fixations.csv", index=False)
    run_program(*GAZERIG, "new", copy, "--images", study / "images")
    return costs | _timed(
        {
            "import": ["import", copy, folder / "fixations.csv", "--px-per-degree", 48],
            "withdraw": ["withdraw", study, "--participant", "sim01", "--yes"],
        }
    )
