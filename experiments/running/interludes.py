"""What comes before, between and after the trials."""

import random

from gazerig.calibration.procedure import calibrate
from gazerig.calibration.stage import PATIENCE_MS, Stage, StopError
from gazerig.experiments.plan import PlannedTrial
from gazerig.experiments.running.schedule import Schedule
from gazerig.experiments.settings.study import StudySettings

LEAD_IN_MS = 1000.0
UNATTENDED_READING_MS = 500.0


class Interludes:
    def __init__(self, settings: StudySettings, schedule: Schedule, rng: random.Random) -> None:
        self._settings, self._schedule, self._stage, self._rng = settings, schedule, schedule.stage, rng

    def opening(self) -> None:
        if self._stage.info.source != "replay":  # a replay is already playing
            for text in self._settings.instructions:
                instruct(self._stage, text)
        self.calibrate()

    def calibrate(self) -> None:
        calibrate(self._stage, self._settings.calibration, self._rng)
        self.lead_in()

    def lead_in(self) -> None:
        """Start the schedule afresh with a blank, during which the next image loads."""
        self._schedule.due_ms = None
        self._schedule.blank(LEAD_IN_MS)

    def before(self, trial: PlannedTrial) -> None:
        """Whatever the design puts ahead of this trial."""

    def closing(self) -> None:
        self._schedule.finish()


def instruct(stage: Stage, text: str) -> None:
    stage.show_text(f"{text}\n\nPress the space bar to go on.")
    if not stage.operator.attended:
        stage.wait(UNATTENDED_READING_MS)
    elif not stage.wait_for_key({"space"}, PATIENCE_MS):
        raise StopError("nobody pressed a key for 30 minutes")
