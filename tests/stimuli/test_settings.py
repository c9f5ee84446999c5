import pytest
from studies import with_settings

from gazerig.experiments.presets import PRESETS
from gazerig.experiments.settings.study import StudySettings
from gazerig.stimuli import UserError
from gazerig.stimuli.settings import load_settings, settings_text


@pytest.mark.parametrize("preset", PRESETS)
def test_written_settings_read_back_the_same(tmp_path, preset):
    (tmp_path / "study.toml").write_text(settings_text(PRESETS[preset]), "utf-8")
    assert load_settings(StudySettings, tmp_path / "study.toml") == PRESETS[preset]


def test_every_wrong_setting_is_reported_at_once(study):
    with pytest.raises(UserError) as error:
        with_settings(study.folder, sead=3, analysis={"sigma_deg": -1})
    assert 'no setting `sead`. Did you mean "seed"?' in str(error.value)
    assert "`analysis.sigma_deg` is -1" in str(error.value)
