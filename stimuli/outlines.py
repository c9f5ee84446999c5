"""Object outlines, in image pixels."""

import json
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np
from numpy.typing import NDArray

from gazerig.stimuli.errors import UserError
from gazerig.stimuli.files import read_text
from gazerig.stimuli.screen import Floats, Size

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Outline:
    """One object: polygons of (x, y) rows, drawn on an image of `image_px` if the file says so."""

    name: str
    polygons: tuple[Floats, ...]
    image_px: Size | None = None

    def mask(self, size_px: Size) -> Mask:
        """The object's pixels, as a (height, width) array."""
        canvas = np.zeros(size_px[::-1], np.uint8)
        for polygon in self.polygons:
            cv2.fillPoly(canvas, [np.rint(polygon).astype(np.int32)], (1,))
        return canvas.view(bool)


def load_outlines(path: Path | str) -> dict[str, list[Outline]]:
    """The outlines in a COCO file, or in a folder of them, by image file name."""
    path = Path(path)
    outlines: dict[str, list[Outline]] = {}
    for file in sorted(path.glob("*.json")) if path.is_dir() else [path]:
        try:
            outlines |= _from_coco(json.loads(read_text(file)))
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{file} is not a COCO file of polygons ({error!r}). Export it again.") from error
    return outlines


def _from_coco(coco: dict[str, list[dict[str, object]]]) -> dict[str, list[Outline]]:
    names = {category["id"]: str(category["name"]) for category in coco.get("categories", [])}
    images = {image["id"]: image for image in coco["images"]}
    outlines: dict[str, list[Outline]] = {}
    for annotation in coco["annotations"]:
        image, parts = images[annotation["image_id"]], annotation["segmentation"]
        if not isinstance(parts, list):
            raise TypeError("a segmentation is not a list of polygons")
        outlines.setdefault(PureWindowsPath(str(image["file_name"])).name, []).append(
            Outline(
                names.get(annotation.get("category_id"), "object"),
                tuple(np.array(part, float).reshape(-1, 2) for part in parts),
                (int(str(image["width"])), int(str(image["height"]))),
            )
        )
    return outlines
