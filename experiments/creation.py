"""Making a new study from a preset and a folder of images."""

import shutil
from pathlib import Path

from gazerig.experiments.presets import PRESETS
from gazerig.experiments.study import SETTINGS_FILE, Study, inspect_images, open_study
from gazerig.stimuli.errors import UserError, did_you_mean
from gazerig.stimuli.images import SUFFIXES, list_images
from gazerig.stimuli.outlines import load_outlines
from gazerig.stimuli.settings import settings_text


def create_study(folder: Path, preset: str, images: Path, objects: Path | None = None) -> Study:
    """Everything is checked first, and copied, so that the study stands on its own."""
    if preset not in PRESETS:
        raise UserError(f'There is no preset "{preset}": choose {" or ".join(PRESETS)}.{did_you_mean(preset, PRESETS)}')
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists, and nothing is overwritten. Choose another name.")
    paths = list_images(images)
    if not paths:
        raise UserError(f"{images} holds no images ({', '.join(sorted(SUFFIXES))}).")
    inspect_images(paths)
    if objects is not None:
        load_outlines(objects)

    (folder / "images").mkdir(parents=True)
    for path in paths:
        shutil.copyfile(path, folder / "images" / path.name)
    if objects is not None:
        (folder / "objects").mkdir()
        for path in objects.glob("*.json") if objects.is_dir() else [objects]:
            shutil.copyfile(path, folder / "objects" / f"{path.stem}.json")
    settings = PRESETS[preset].model_copy(update={"title": folder.absolute().name})
    (folder / SETTINGS_FILE).write_text(settings_text(settings), encoding="utf-8")
    return open_study(folder)
