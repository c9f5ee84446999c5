"""Importing tables of fixations, whose positions are in image pixels."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.experiments.spreadsheets import read_table
from gazerig.experiments.store.folders import drafting, free_folder
from gazerig.experiments.store.schema import Header, TrialRecord
from gazerig.experiments.store.writer import SessionWriter
from gazerig.experiments.study import Study
from gazerig.stimuli.errors import UserError, did_you_mean, refuse

NAMES = {
    "participant": ("participant", "subject"),
    "image": ("image", "stimulus"),
    "x_px": ("x_px", "x"),
    "y_px": ("y_px", "y"),
    "index": ("index",),
    "onset_ms": ("onset_ms",),
    "duration_ms": ("duration_ms",),
}
REQUIRED = ("participant", "image", "x_px", "y_px")


def import_fixation_tables(study: Study, paths: Sequence[Path], px_per_degree: float | None) -> dict[str, int]:
    """Store a session for each participant, once all rows are known to be good. Returns their fixation counts."""
    fixations = pd.concat([_read(study, path) for path in paths])
    if px_per_degree is None or not 0 < px_per_degree < np.inf:
        raise UserError("A table of fixations has no screen. Give --px-per-degree, in image pixels, above 0.")
    people = dict(list(fixations.groupby("participant", sort=False)))
    for participant in people:
        free_folder(study.sessions_folder, participant)
    for participant, rows in people.items():
        settings, files = study.settings.model_dump(mode="json"), [path.name for path in paths]
        header = Header(participant, "imported", settings, px_per_degree=px_per_degree, details={"files": files})
        with drafting(study.sessions_folder, header) as draft, closing(SessionWriter(draft)) as writer:
            trial, images = pd.factorize(rows["image"])
            for number, image in enumerate(images, 1):
                info, cross = study.image_info[image], study.settings.starts_on_cross
                writer.put_trial(
                    TrialRecord(number, image, info.size_px, info.sha256, "complete", starts_on_cross=cross)
                )
            values = rows[["index", "onset_ms", "duration_ms", "x_px", "y_px"]].to_numpy(float)
            writer.add_table_fixations(np.c_[trial + 1, values].tolist())
    return {participant: len(rows) for participant, rows in people.items()}


def _read(study: Study, path: Path) -> pd.DataFrame:
    table = read_table(
        path, lambda names: all(names & set(NAMES[name]) for name in REQUIRED), "participant, image, x and y"
    )
    rows = pd.DataFrame(index=table.cells.index)
    for name, spellings in NAMES.items():
        if heading := table.find(spellings):
            rows[name] = table.cells[heading] if name in ("participant", "image") else table.numbers(heading)
    refuse(
        [
            f'{path.name}, row {row}: image "{image}" is not in images/.{did_you_mean(image, study.images)}'
            for row, image in rows["image"].drop_duplicates().items()
            if image not in study.images
        ]
    )
    if "index" not in rows:
        rows["index"] = rows.groupby(["participant", "image"]).cumcount()
    rows["index"] -= rows["index"].min() == 1
    return rows.reindex(columns=list(NAMES)).dropna(subset=["x_px", "y_px"])
