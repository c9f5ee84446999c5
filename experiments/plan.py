"""Which trials a participant gets, and in what order."""

import itertools
import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from gazerig.calibration.tracker import SIMULATED
from gazerig.experiments.store.reader import open_sessions
from gazerig.experiments.study import Study
from gazerig.stimuli.errors import UserError

Role = Literal["practice", "target", "filler"]


@dataclass(frozen=True)
class PlannedTrial:
    trial: int
    image: str
    role: Role = "target"
    block: int = 1
    conditions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class TrialList:
    number: int
    trials: tuple[PlannedTrial, ...]


def next_list(study: Study, *, simulated: bool) -> TrialList:
    """The first list that nobody has. Rehearsals with a mock or a replay use up no real participant's list."""
    if not study.images:
        raise UserError(f"{study.folder / 'images'} holds no images. Put the study's images there.")
    sessions = open_sessions(study.sessions_folder)
    taken = {s.header.list_number for s in sessions if (s.header.source in SIMULATED) == simulated}
    number = next(number for number in itertools.count(1) if number not in taken)
    order = random.Random(f"{study.settings.seed}/{number}").sample(list(study.images), len(study.images))
    return TrialList(number, tuple(PlannedTrial(trial, image) for trial, image in enumerate(order, 1)))
