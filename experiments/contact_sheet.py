"""One picture of all the scored images with their outlines, to see at a glance that they belong together."""

import colorsys
import hashlib
import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageDraw

from gazerig.experiments.study import Study
from gazerig.stimuli.errors import UserError
from gazerig.stimuli.files import replacing
from gazerig.stimuli.images import for_each_image, image_hash, list_images, open_image, reading
from gazerig.stimuli.names import ImageNames
from gazerig.stimuli.outlines import Outline, load_outlines

LARGEST_CELL_PX, SMALLEST_CELL_PX, SHEET_PX = 320, 96, 4000
CAPTION_PX = 18
GOLDEN = 0.618  # steps round the colour wheel that keep neighbours apart


def draw_contact_sheet(study: Study) -> Path:
    """Write results/contact-sheet.jpg. Outlines that do not fit their image are drawn too, to show how."""
    folder, path = study.folder / "images", study.results_folder / "contact-sheet.jpg"
    paths = list_images(folder) if folder.is_dir() else []
    source = _fingerprint([*paths, *sorted((study.folder / "objects").glob("*.*"))])
    with suppress(UserError), reading(path) as drawn:
        if drawn.info.get("comment") == source:
            return path
    try:
        known = ImageNames(image.name for image in paths)
        outlines = {known.find(name): own for name, own in load_outlines(study.folder / "objects").items()}
    except UserError:  # there are none, or `check_study` names the cause
        outlines = {}
    columns = max(1, math.ceil(math.sqrt(len(paths))))
    width = max(SMALLEST_CELL_PX, min(LARGEST_CELL_PX, SHEET_PX // columns))
    height = width * 3 // 4 + CAPTION_PX
    sheet = Image.new("RGB", (columns * width, max(1, math.ceil(len(paths) / columns)) * height), "white")
    cells, _ = for_each_image(lambda image: _cell(image, outlines.get(image.name, ()), width, height), paths)
    for number, cell in enumerate(cells.values()):
        sheet.paste(cell, (number % columns * width, number // columns * height))
    with replacing(path) as draft:
        sheet.save(draft, quality=90, subsampling=0, comment=source)
    return path


def _fingerprint(files: Sequence[Path]) -> bytes:
    """Decoding every image takes seconds, so a sheet is drawn again only when its sources have changed."""
    return hashlib.sha256(ascii([(file.name, image_hash(file)) for file in files]).encode()).hexdigest().encode()


def _cell(path: Path, outlines: Sequence[Outline], width: int, height: int) -> Image.Image:
    cell = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(cell)
    pen.text((2, 6), f"{path.name} ({len(outlines)})" if outlines else path.name, "black")
    try:
        image = open_image(path)
    except UserError:
        pen.text((2, height // 2), "cannot be read", "red")
        return cell
    full_width = image.width
    image.thumbnail((width - 4, height - CAPTION_PX - 4), Image.Resampling.BILINEAR, reducing_gap=1.5)
    pen = ImageDraw.Draw(image)
    for number, outline in enumerate(outlines):
        colour = tuple(round(255 * part) for part in colorsys.hsv_to_rgb(number * GOLDEN % 1, 1, 1))
        for polygon in outline.polygons:
            corners = (polygon * image.width / full_width).ravel().tolist()
            pen.line(corners + corners[:2], colour)
    cell.paste(image, (2, CAPTION_PX + 2))
    return cell
