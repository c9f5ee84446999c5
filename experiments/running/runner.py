"""A session from the first screen to the closed file. Every way out passes through `Runner.run`."""

import random
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

from gazerig.calibration.operators import STOP, Choice, Question
from gazerig.calibration.stage import CommandError, Stage, StopError
from gazerig.calibration.tracker import ConnectionLostError, RecordingEndedError
from gazerig.experiments.plan import PlannedTrial, TrialList
from gazerig.experiments.running.interludes import Interludes
from gazerig.experiments.running.schedule import Schedule
from gazerig.experiments.running.trial import Trial
from gazerig.experiments.store.folders import create_session
from gazerig.experiments.store.schema import Header, now_text
from gazerig.experiments.store.writer import SessionWriter
from gazerig.experiments.study import Study

PAUSED = Question("pause", "The session is paused.", (Choice("continue", "Go on", "space"), STOP), "continue")


@dataclass(frozen=True)
class Ending:
    folder: Path
    finished: bool
    reason: str


def run_session(study: Study, participant: str, trials: TrialList, stage: Stage) -> Ending:
    """Connect the tracker first, so that an absent one leaves no session behind."""
    with ExitStack() as cleanup:
        stage.connect()
        cleanup.callback(stage.disconnect)
        header = Header(
            participant=participant,
            source=stage.info.source,
            settings=study.settings.model_dump(mode="json"),
            screen=stage.screen,
            list_number=trials.number,
            plan=[asdict(trial) for trial in trials.trials],
        )
        writer = SessionWriter(create_session(study.sessions_folder, header))
        cleanup.callback(writer.close)
        rng = random.Random(f"{study.settings.seed}/{participant}")
        return Runner(study, trials.trials, stage, writer, rng).run()


class Runner:
    def __init__(
        self, study: Study, trials: Sequence[PlannedTrial], stage: Stage, writer: SessionWriter, rng: random.Random
    ) -> None:
        self._study, self._stage, self._writer = study, stage, writer
        self._to_do = deque(trials)
        self._schedule = Schedule(stage)
        self._interludes = Interludes(study.settings, self._schedule, rng)

    def run(self) -> Ending:
        stage = self._stage
        stage.listeners.append(self._writer)
        self._writer.begin_stream(stage.info)
        stage.log("run_start", date=now_text(), frame_ms=stage.display.frame_ms)
        finished, reason = False, "all trials were shown"
        try:
            self._interludes.opening()
            while self._to_do:
                self._next_trial()
            self._interludes.closing()
            finished = True
        except RecordingEndedError:
            finished, reason = True, "the replayed recording ended"
        except (StopError, ConnectionLostError) as stop:
            reason = str(stop)
        except KeyboardInterrupt:
            reason = "Ctrl-C was pressed"
        except BaseException as error:
            reason = f"{type(error).__name__}: {error}"
            raise
        finally:
            stage.log("run_end", finished=finished, reason=reason)
            stage.disconnect()
        return Ending(self._writer.folder, finished, reason)

    def _next_trial(self) -> None:
        self._interludes.before(self._to_do[0])
        trial = Trial(self._study, self._to_do[0], self._schedule, self._writer)
        self._stage.breaks_on = {"pause", "recalibrate"}
        command = None
        try:
            trial.run()
        except CommandError as error:
            command = error.command.name
        finally:
            self._stage.breaks_on = ()
        if command == "skip":
            trial.end("skipped")
        if trial.seen or command == "skip":
            self._to_do.popleft()
        if command == "recalibrate":
            self._interludes.calibrate()
        elif command is not None:
            if command == "pause":
                self._stage.ask(PAUSED)
            self._interludes.lead_in()
