"""Running one participant in a real window."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gazerig.app.rig import load_rig, screen_of_window
from gazerig.app.trackers.choice import is_simulated, make_tracker
from gazerig.calibration.operators import Operator
from gazerig.calibration.stage import Stage
from gazerig.experiments.plan import next_list
from gazerig.experiments.running.runner import Ending, run_session
from gazerig.experiments.store.folders import folder_name, free_folder
from gazerig.experiments.study import open_study
from gazerig.stimuli.clock import RealClock
from gazerig.stimuli.errors import UserError
from gazerig.stimuli.screen import Screen
from gazerig.stimuli.window import PsychoPyDisplay


@dataclass(frozen=True)
class RunRequest:
    study: Path
    participant: str
    tracker: str | None = None
    geometry: Screen | None = None
    """For a mock or a replay: open a window of this size, and take it for this screen."""


def present(request: RunRequest, operator: Operator) -> Ending:
    """Whatever can be checked is checked before the window opens."""
    study, rig = open_study(request.study), load_rig()
    if folder_name(request.participant) != request.participant:
        raise UserError(f'"{request.participant}" cannot be a folder name. Make the ID of letters, digits, - and _.')
    free_folder(study.sessions_folder, request.participant)
    choice = request.tracker or (rig and rig.tracker)
    if not choice:
        raise UserError("No tracker is chosen. Add --tracker, for instance --tracker mock for a rehearsal.")
    clock = RealClock()
    tracker = make_tracker(choice, clock, rig, f"{study.settings.seed}/{request.participant}")
    if request.geometry and not is_simulated(choice):
        raise UserError("--geometry is for a mock or a replay. A real tracker uses the rig's screen.")
    trials = next_list(study, simulated=is_simulated(choice))
    _ = study.image_info

    size_px = request.geometry.size_px if request.geometry else None
    with closing(PsychoPyDisplay(clock, screen_index=rig.screen_index if rig else 0, size_px=size_px)) as display:
        screen = request.geometry or screen_of_window(display.size_px, rig)
        stage = Stage(clock, display, screen, tracker, operator, study.settings.display.background)
        return run_session(study, request.participant, trials, stage)
