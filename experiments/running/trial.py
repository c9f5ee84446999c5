"""One trial: its phases in order, and its record."""

from dataclasses import replace
from typing import Any

from gazerig.experiments.plan import PlannedTrial
from gazerig.experiments.running.schedule import Schedule
from gazerig.experiments.settings.phases import BlankPhase, CrossPhase, ImagePhase, Phase
from gazerig.experiments.store.schema import Status, TrialRecord
from gazerig.experiments.store.writer import SessionWriter
from gazerig.experiments.study import Study
from gazerig.stimuli.scenes import Picture, Scene, cross_scene
from gazerig.stimuli.screen import place

CROSS_DEG = 0.8


class Trial:
    """It is stored as `interrupted` once its image is up, so that it reads rightly after a crash."""

    def __init__(
        self, study: Study, planned: PlannedTrial, schedule: Schedule, writer: SessionWriter, repeat: int = 0
    ) -> None:
        self._study, self._schedule, self._stage, self._writer = study, schedule, schedule.stage, writer
        image = study.image_info[planned.image]
        rect = place(image.size_px, self._stage.screen.size_px, enlarge=study.settings.display.enlarge)
        self._picture = Picture(study.images[planned.image], rect)
        self._started = False
        self.record = TrialRecord(
            trial=planned.trial,
            image=planned.image,
            image_px=image.size_px,
            image_sha256=image.sha256,
            status="interrupted",
            role=planned.role,
            block=planned.block,
            repeat=repeat,
            rect=rect,
            starts_on_cross=study.settings.starts_on_cross,
            conditions=planned.conditions,
        )

    @property
    def seen(self) -> bool:
        return self.record.onset_ms is not None

    def run(self) -> None:
        """Returns once the closing blank is up, so that the next image loads during it."""
        phases = self._study.settings.phase
        for phase in phases:
            self._run_phase(phase)
        if not isinstance(phases[-1], BlankPhase):
            self._show(Scene(self._stage.background), 0, "blank")
        self.end("complete")

    def end(self, status: Status) -> None:
        self._update(status=status)
        self._stage.log("trial_end", trial=self.record.trial, status=status)

    def _run_phase(self, phase: Phase) -> None:
        screen, background = self._stage.screen, self._stage.background
        match phase:
            case BlankPhase():
                self._show(Scene(background), phase.duration_ms, phase.kind)
            case CrossPhase():
                cross = cross_scene(screen.center_px, CROSS_DEG * screen.px_per_degree, background)
                self._show(cross, phase.duration_ms, phase.kind)
            case ImagePhase():
                self._show(Scene(background, (self._picture,)), phase.duration_ms, phase.kind)

    def _show(self, scene: Scene, duration_ms: float | None, kind: str) -> float:
        record, due_ms = self.record, self._schedule.due_ms
        onset_ms = self._schedule.show(scene, duration_ms)
        if not self._started:
            self._started = True
            self._stage.breaks_on = {"skip"}
            self._stage.log("trial_start", onset_ms, trial=record.trial, image=record.image, role=record.role)
        self._stage.log("phase", onset_ms, trial=record.trial, phase=kind, due_ms=due_ms)
        if kind == "image":
            self._update(onset_ms=onset_ms)
        elif self.seen and record.offset_ms is None:
            self._update(offset_ms=onset_ms)
        return onset_ms

    def _update(self, **changes: Any) -> None:
        self.record = replace(self.record, **changes)
        self._writer.put_trial(self.record)
