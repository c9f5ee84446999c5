import pytest

from gazerig.app.simulation import simulate
from gazerig.app.trackers.mock.tracker import MockTracker
from gazerig.experiments.store.reader import open_sessions


def test_ctrl_c_ends_the_whole_cohort_and_not_just_one_session(study, monkeypatch):
    def pressed(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(MockTracker, "drain", pressed)
    with pytest.raises(KeyboardInterrupt):
        list(simulate(study, 3))
    (session,) = open_sessions(study.sessions_folder)
    assert session.events[-1].data["reason"] == "Ctrl-C was pressed"
