"""From what the operator chose to a driver. Nothing is contacted until that driver is opened."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gazerig.app.rig import Rig
from gazerig.calibration.tracker import SIMULATED, Tracker
from gazerig.stimuli.clock import Clock
from gazerig.stimuli.errors import UserError, did_you_mean


@dataclass(frozen=True)
class Request:
    """What a driver may need. `option` is what follows the colon in `--tracker`."""

    option: str
    clock: Clock
    rig: Rig | None
    seed: str


def _mock(request: Request) -> Tracker:
    from gazerig.app.trackers.mock.profiles import PROFILES
    from gazerig.app.trackers.mock.tracker import MockTracker

    profile = request.option or "eyex"
    if profile not in PROFILES:
        raise UserError(f'There is no mock profile "{profile}": choose {", ".join(PROFILES)}.')
    return MockTracker(request.clock, PROFILES[profile], request.seed)


def _replay(request: Request) -> Tracker:
    from gazerig.app.trackers.replay import ReplayTracker

    if not request.option:
        raise UserError("A replay needs a file: write --tracker replay:FILE.")
    return ReplayTracker(request.clock, Path(request.option))


DRIVERS: dict[str, Callable[[Request], Tracker]] = {"mock": _mock, "replay": _replay}


def is_simulated(choice: str) -> bool:
    return choice.partition(":")[0].lower() in SIMULATED


def make_tracker(choice: str, clock: Clock, rig: Rig | None, seed: str) -> Tracker:
    name, _, option = choice.partition(":")
    if name.lower() not in DRIVERS:
        raise UserError(f'There is no tracker "{name}": choose {", ".join(DRIVERS)}.{did_you_mean(name, DRIVERS)}')
    return DRIVERS[name.lower()](Request(option, clock, rig, seed))
