"""Everything that is wrong with a study, found before anyone sits down."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gazerig.calibration.tracker import SIMULATED
from gazerig.experiments.changes import design_changes, edited_images, same_version
from gazerig.experiments.plan import UNDO_OR_OWN_UP, current_plan, holders
from gazerig.experiments.planning.plan_file import Plan
from gazerig.experiments.planning.planner import Planner
from gazerig.experiments.planning.trials import PlannedTrial
from gazerig.experiments.store.exclusion import exclusion_reason
from gazerig.experiments.store.reader import Session, open_sessions
from gazerig.experiments.study import Study, open_study
from gazerig.stimuli.errors import UserError, did_you_mean, some_of

SHORTER_THAN_A_FRAME_MS = 16


@dataclass(frozen=True)
class StudyCheck:
    """`problems` forbid a run; `notes` are worth knowing. `study` is None if study.toml cannot be read."""

    study: Study | None
    problems: tuple[str, ...]
    notes: tuple[str, ...] = ()


def check_study(study: Study | Path | str) -> StudyCheck:
    problems: list[str] = []
    notes: list[str] = []

    @contextmanager
    def collecting() -> Iterator[None]:
        try:
            yield
        except UserError as error:
            problems.extend(error.problems)
        except OSError as error:
            problems.append(f"{error.filename} cannot be read ({error.strerror}). Close it in other programs.")

    with collecting():
        study = study if isinstance(study, Study) else open_study(study)
    if not isinstance(study, Study):
        return StudyCheck(None, tuple(problems))
    with collecting():
        notes += _image_notes(study)
    with collecting():
        notes += _outline_notes(study)
    planner = plan = None
    with collecting():
        planner = Planner(study)
        notes += _design_notes(study, planner)
        if (plan := current_plan(study, planner)) is None:
            next(planner.lists([1]))
        notes += _plan_notes(study, plan)
    changed: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for session in open_sessions(study.sessions_folder):
        with collecting():
            for change in _changes(study, session, planner, plan):
                changed[change].append(session.header.participant)
    for (message, forbids), people in changed.items():
        (problems if forbids else notes).append(message.replace("{}", some_of(people), 1))
    return StudyCheck(study, tuple(dict.fromkeys(problems)), tuple(notes))


def _image_notes(study: Study) -> Iterator[str]:
    by_content = defaultdict(list)
    for name, info in study.image_info.items():
        by_content[info.sha256].append(name)
    if twins := [" = ".join(names) for names in by_content.values() if len(names) > 1]:
        yield f"Some images are the same file under two names: {some_of(twins)}."


def _outline_notes(study: Study) -> Iterator[str]:
    bare = [name for name in study.images if name not in study.fillers and name not in study.outlines]
    if study.outlines and bare:
        yield f"Images without outlines are left out of the object measures: {some_of(bare)}."


def _design_notes(study: Study, planner: Planner) -> Iterator[str]:
    listed = {row.image for row in planner.rows}
    if unused := [name for name in study.images if name not in listed]:
        yield f"Images that the trial list does not name are never shown: {some_of(unused)}."
    spellings: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in planner.versions:
        for name, value in row.conditions.items():
            spellings[name, value.casefold()].add(value)
    for (name, _), values in spellings.items():
        if len(values) > 1:
            yield f"The column {name} has {some_of(sorted(values))}, which the results keep apart. Is one a slip?"
    durations = [phase.duration_column for phase in study.settings.phase if phase.duration_column]
    for name in dict.fromkeys(name for name, _ in spellings):
        if name.endswith(("_ms", "duration")) and name not in durations:
            yield f"The column {name} sets no phase's duration.{did_you_mean(name, durations)}"
    for number, phase in enumerate(study.settings.phase, 1):
        if (duration_ms := getattr(phase, "duration_ms", SHORTER_THAN_A_FRAME_MS)) < SHORTER_THAN_A_FRAME_MS:
            yield f"study.toml: phase {number} lasts {duration_ms:g} ms, less than a frame. Did you mean seconds?"


def _plan_notes(study: Study, plan: Plan | None) -> Iterator[str]:
    if plan is None:
        yield "There is no plan.csv, so each list is made when it is needed. `gazerig plan` shows them in advance."
    elif set(plan.numbers) <= set(holders(study)):
        yield f"All {len(plan.numbers)} planned lists are in use. Further ones follow the same design."


def _changes(study: Study, session: Session, planner: Planner | None, plan: Plan | None) -> Iterator[tuple[str, bool]]:
    """Each with {} for the participants, and whether it forbids going on."""
    header = session.header
    if exclusion_reason(session):
        return
    real = header.source not in SIMULATED
    for image in edited_images(study, session):
        remedy = "Put the original back; an edited image needs a new name." if real else "Simulate afresh."
        yield f'Since {{}} saw it, the image "{image}" has been edited or removed. {remedy}', real
    if header.source != "imported" and not same_version(study, session):
        yield (
            f"{{}} had version {header.settings.get('version', 1)} of the design. `design_version` tells them apart.",
            False,
        )
        return
    changes = design_changes(study, session)
    if planner is not None and header.list_number is not None and not changes:
        had = [PlannedTrial(**row) for row in header.plan]
        if plan is not None and header.list_number in plan.numbers:
            same = had == list(plan.trial_list(header.list_number).trials)
        else:
            same = _on_offer(had, planner)
        changes = [] if same else ["the trials or their conditions are different"]
    for change in changes:
        remedy = f"{UNDO_OR_OWN_UP}." if real else "These sessions are simulated: delete them from sessions/."
        yield f"The design has changed since {{}}: {change}. {remedy}", real


def _on_offer(trials: Iterable[PlannedTrial], planner: Planner) -> bool:
    """Whether a list like this one could still be made."""
    offered = defaultdict(list)
    for row in planner.versions:
        offered[row.image, row.role].append(row.conditions.items())
    trials = list(trials)
    return len(trials) == planner.list_length and all(
        any(conditions <= trial.conditions.items() for conditions in offered[trial.image, trial.role])
        for trial in trials
        if trial.role != "practice"
    )
