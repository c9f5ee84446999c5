"""What the operator is told when a run ends."""

from gazerig.calibration.tracker import SIMULATED
from gazerig.experiments.detection.tables import session_tables
from gazerig.experiments.settings.study import StudySettings
from gazerig.experiments.store.reader import Session


def summarise(session: Session, settings: StudySettings) -> str:
    tables, header = session_tables(session, settings), session.header
    complete = tables.trials[tables.trials["status"] == "complete"]
    facts = [f"{len(complete)} of {len(header.plan)} trials complete"]
    if len(complete):
        facts += [f"{complete['valid_fraction'].mean():.0%} valid gaze", f"{len(tables.fixations)} fixations"]
    accepted = [event.data for event in session.events if event.kind == "calibration_accepted"]
    errors = accepted[-1]["accuracy_deg"].items() if accepted else ()
    facts += [f"{eye} eye {error:.2f} degrees" for eye, error in errors if error is not None] or ["unvalidated"]
    label = f" (SIMULATED: {header.source})" if header.source in SIMULATED else ""
    return f"{header.participant}{label}: {', '.join(facts)}."
