"""A study's sessions as DataFrames."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from gazerig.calibration.tracker import SIMULATED
from gazerig.experiments.detection.gaze import session_samples
from gazerig.experiments.detection.tables import SessionTables, session_tables
from gazerig.experiments.store.reader import Session, open_sessions
from gazerig.experiments.study import Study, open_study
from gazerig.stimuli.errors import UserError


@dataclass(frozen=True)
class StudyData:
    """Each table is worked out when first asked for. Mock and replay sessions give way to real ones."""

    study: Study
    stored: tuple[Session, ...]

    @cached_property
    def simulated(self) -> bool:
        """Whether the data are from mock or replay sessions, there being no others."""
        return all(session.header.source in SIMULATED for session in self.stored)

    @cached_property
    def used(self) -> list[Session]:
        return [session for session in self.stored if not self._left_out(session)]

    @cached_property
    def sessions(self) -> pd.DataFrame:
        """One row for every stored session. `left_out` gives the reason where it is not in the other tables."""
        rows = [(s.header.participant, s.header.source, s.header.created, self._left_out(s)) for s in self.stored]
        return pd.DataFrame(rows, columns=["participant", "source", "created", "left_out"])

    @cached_property
    def trials(self) -> pd.DataFrame:
        return _joined([tables.trials for tables in self._tables])

    @cached_property
    def fixations(self) -> pd.DataFrame:
        """In image pixels, and in time since the image appeared."""
        return _joined([tables.fixations for tables in self._tables])

    @cached_property
    def samples(self) -> pd.DataFrame:
        """In screen pixels and session time."""
        settings = self.study.settings
        return _joined([session_samples(s, settings).assign(participant=s.header.participant) for s in self.used])

    @cached_property
    def _tables(self) -> list[SessionTables]:
        return [session_tables(session, self.study.settings) for session in self.used]

    def _left_out(self, session: Session) -> str:
        rehearsal = session.header.source in SIMULATED and not self.simulated
        return "simulated, and the study has real sessions" if rehearsal else ""


def load_study(folder: Path | str) -> StudyData:
    """The study's `sessions`, `trials`, `samples` and `fixations`."""
    study = open_study(folder)
    if not (stored := open_sessions(study.sessions_folder)):
        raise UserError(f"{study.folder} has no sessions yet. Use `gazerig run`, `simulate` or `import` first.")
    return StudyData(study, tuple(stored))


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
