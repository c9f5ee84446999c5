"""Starting points for a new study. They are only settings, all of which can be changed."""

from gazerig.experiments.settings.phases import BlankPhase, CrossPhase, ImagePhase
from gazerig.experiments.settings.study import StudySettings

PRESETS = {
    "free-viewing": StudySettings(),
    "object-naming": StudySettings(
        instructions=("Look at the cross, then at the scene.\nAfterwards, name the objects that you remember.",),
        phase=(CrossPhase(), ImagePhase(duration_ms=5000), BlankPhase()),
    ),
}
