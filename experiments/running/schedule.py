"""Timing by deadline."""

from gazerig.calibration.stage import Stage
from gazerig.experiments.running.sound import NO_SOUND, Sound
from gazerig.stimuli.scenes import Scene

TOLERATED_LATENESS_MS = 50.0


class Schedule:
    """Each scene is due when the one before it was due to end, so small delays never add up."""

    def __init__(self, stage: Stage, sound: Sound = NO_SOUND) -> None:
        self.stage, self.sound = stage, sound
        self.due_ms: float | None = None

    def show(self, scene: Scene, duration_ms: float | None) -> float:
        """Return the scene's onset as soon as it is up. After one without a duration, the next comes at once."""
        onset_ms = start_ms = self.stage.show(scene, self.due_ms)
        # After a real stall the scene gets its full time, and is not cut short to catch up.
        if self.due_ms is not None and onset_ms - self.due_ms <= TOLERATED_LATENESS_MS:
            start_ms = self.due_ms
        self.due_ms = None if duration_ms is None else start_ms + duration_ms
        return onset_ms

    def blank(self, duration_ms: float | None) -> float:
        return self.show(Scene(self.stage.background), duration_ms)

    def finish(self) -> None:
        """Let the current scene have its time, before something that is not on the schedule."""
        if self.due_ms is not None:
            self.stage.wait_until(self.due_ms)
        self.due_ms = None
