"""A study's folder."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gazerig.experiments.settings.study import StudySettings
from gazerig.stimuli.errors import UserError, refuse
from gazerig.stimuli.images import ImageInfo, inspect_image, list_images
from gazerig.stimuli.outlines import Outline, load_outlines
from gazerig.stimuli.settings import load_settings

SETTINGS_FILE = "study.toml"


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: StudySettings

    @property
    def sessions_folder(self) -> Path:
        return self.folder / "sessions"

    @property
    def results_folder(self) -> Path:
        return self.folder / "results"

    @cached_property
    def images(self) -> dict[str, Path]:
        """Every image, by the name that tables use for it."""
        return {path.name: path for path in list_images(self.folder / "images")}

    @cached_property
    def outlines(self) -> dict[str, list[Outline]]:
        """By image name. Images without outlines are absent."""
        folder = self.folder / "objects"
        return load_outlines(folder) if folder.is_dir() else {}

    @cached_property
    def image_info(self) -> dict[str, ImageInfo]:
        """Every image's size and hash; an error names all that cannot be read."""
        return dict(zip(self.images, inspect_images(list(self.images.values())), strict=True))


def open_study(folder: Path | str) -> Study:
    folder = Path(folder).absolute()
    if not (folder / SETTINGS_FILE).is_file():
        raise UserError(f"{folder} is not a study: it has no {SETTINGS_FILE}. Make one with `gazerig new`.")
    return Study(folder, load_settings(StudySettings, folder / SETTINGS_FILE))


def inspect_images(paths: list[Path]) -> list[ImageInfo]:
    def inspect(path: Path) -> ImageInfo | str:
        try:
            return inspect_image(path)
        except UserError as error:
            return str(error)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(inspect, paths))
    refuse([result for result in results if isinstance(result, str)])
    return [result for result in results if isinstance(result, ImageInfo)]
