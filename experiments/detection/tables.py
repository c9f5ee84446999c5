"""One session as tidy tables, in image pixels and in time since each image appeared."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gazerig.experiments.detection.fixations import detect_fixations
from gazerig.experiments.detection.gaze import session_samples, valid_fraction
from gazerig.experiments.settings.study import StudySettings
from gazerig.experiments.store.reader import Session
from gazerig.experiments.store.schema import Header, TrialRecord

TRIAL_COLUMNS = [
    *("participant", "trial", "image", "role", "block", "repeat", "status", "onset_ms", "duration_ms"),
    *("valid_fraction", "px_per_degree", "excluded", "scored"),
]
FIXATION_COLUMNS = [
    *("participant", "trial", "image", "index", "onset_ms", "duration_ms", "x_px", "y_px"),
    *("repeat", "on_cross", "on_image", "scored"),
]


@dataclass(frozen=True)
class SessionTables:
    """`scored` marks what analysis uses; `excluded` gives the reason where a trial is not. Conditions follow."""

    trials: pd.DataFrame
    fixations: pd.DataFrame


def session_tables(session: Session, settings: StudySettings) -> SessionTables:
    if session.header.screen is None:
        listed = np.array(session.table_fixations(), float).reshape(-1, 6)
        per_trial = [(math.nan, listed[listed[:, 0] == record.trial, 1:]) for record in session.trials]
    else:
        per_trial = _from_samples(session, settings)
    rows = [
        _trial_row(session.header, record, valid, settings)
        for record, (valid, _) in zip(session.trials, per_trial, strict=True)
    ]
    trials = pd.DataFrame(rows) if rows else pd.DataFrame(columns=TRIAL_COLUMNS)
    return SessionTables(trials, _fixation_table(session.trials, trials, [found for _, found in per_trial]))


def _from_samples(session: Session, settings: StudySettings) -> list[tuple[float, Any]]:
    """Each trial's valid fraction and its rows of index, onset, duration, x and y."""
    assert session.header.screen is not None
    samples = session_samples(session, settings)
    time_ms, x_px, y_px = (samples[name].to_numpy() for name in ("time_ms", "x_px", "y_px"))
    found = detect_fixations(
        time_ms, x_px, y_px, session.header.screen, min_fixation_ms=settings.detection.min_fixation_ms
    ).to_numpy()
    valid_ms = time_ms[np.isfinite(x_px)]
    results: list[tuple[float, Any]] = []
    for record in session.trials:
        if record.onset_ms is None or record.offset_ms is None or record.rect is None:
            results.append((math.nan, np.empty((0, 5))))
            continue
        start, end, _, x, y = found[(found[:, 1] > record.onset_ms) & (found[:, 0] < record.offset_ms)].T
        # After a cross, index 0 is kept for the fixation that was in progress at onset.
        first_index = int(record.starts_on_cross and not (start <= record.onset_ms).any())
        start, end = np.maximum(start, record.onset_ms), np.minimum(end, record.offset_ms)
        x = (x - record.rect.left) * record.image_px[0] / record.rect.width
        y = (y - record.rect.top) * record.image_px[1] / record.rect.height
        rows = np.array([np.arange(len(x)) + first_index, start - record.onset_ms, end - start, x, y]).T
        results.append((valid_fraction(valid_ms, record.onset_ms, record.offset_ms, session.streams[0].info), rows))
    return results


def _trial_row(header: Header, record: TrialRecord, valid: float, settings: StudySettings) -> dict[str, Any]:
    px_per_degree = header.px_per_degree
    if header.screen is not None and record.rect is not None:
        px_per_degree = header.screen.px_per_degree * record.image_px[0] / record.rect.width
    excluded = ""
    if record.status != "complete":
        excluded = record.status
    elif valid < settings.quality.min_valid_fraction:
        excluded = f"gaze for {valid:.0%} of the time, under {settings.quality.min_valid_fraction:.0%}"
    onset_ms, offset_ms = (math.nan if time is None else time for time in (record.onset_ms, record.offset_ms))
    values = [
        *(header.participant, record.trial, record.image, record.role, record.block, record.repeat, record.status),
        *(onset_ms, offset_ms - onset_ms, valid, px_per_degree, excluded, not excluded and record.role == "target"),
    ]
    return dict(zip(TRIAL_COLUMNS, values, strict=True)) | {**record.conditions, **record.responses}


def _fixation_table(records: list[TrialRecord], trials: pd.DataFrame, per_trial: list[Any]) -> pd.DataFrame:
    owner = np.repeat(np.arange(len(records)), [len(rows) for rows in per_trial])
    index, onset_ms, duration_ms, x, y = np.concatenate([np.empty((0, 5)), *per_trial]).T
    width, height, cross = np.array([(*r.image_px, r.starts_on_cross) for r in records]).reshape(-1, 3)[owner].T
    conditions = list(dict.fromkeys(name for record in records for name in record.conditions))
    table = trials.iloc[owner].reset_index(drop=True)
    table = table.assign(index=index.astype(int), onset_ms=onset_ms, duration_ms=duration_ms, x_px=x, y_px=y)
    table["on_cross"] = (index == 0) & (cross == 1)
    table["on_image"] = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    table["scored"] = table["scored"].astype(bool) & ~table["on_cross"]
    return table[FIXATION_COLUMNS + conditions]
