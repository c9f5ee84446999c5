"""Everything that is wrong with a study, found before anyone sits down."""

from dataclasses import dataclass
from pathlib import Path

from gazerig.experiments.study import Study, open_study
from gazerig.stimuli.errors import UserError


@dataclass(frozen=True)
class StudyCheck:
    """`problems` forbid a run; `notes` are worth knowing. `study` is None if study.toml cannot be read."""

    study: Study | None
    problems: tuple[str, ...]
    notes: tuple[str, ...] = ()


def check_study(study: Study | Path | str) -> StudyCheck:
    try:
        study = study if isinstance(study, Study) else open_study(study)
        _ = study.image_info, study.outlines
    except UserError as error:
        return StudyCheck(study if isinstance(study, Study) else None, error.problems)
    return StudyCheck(study, ())
