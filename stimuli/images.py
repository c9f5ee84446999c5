"""Image files as the one set of pixels that both the screen and the analysis use."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from gazerig.stimuli.errors import UserError
from gazerig.stimuli.screen import Size

Rgb = NDArray[np.uint8]
Colour = tuple[int, int, int]

GREY: Colour = (128, 128, 128)
SUFFIXES = frozenset({".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 80_000_000


@dataclass(frozen=True)
class ImageInfo:
    size_px: Size
    sha256: str


def list_images(folder: Path) -> list[Path]:
    """The image files directly in a folder, by name. Hidden files, such as macOS's `._x.jpg`, are not images."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}. Give the folder that holds the images.")
    found = (path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.name.startswith("."))
    return sorted(found, key=lambda path: path.name)


def open_image(path: Path) -> Image.Image:
    """The upright 8-bit RGB image, with anything transparent laid over mid grey."""
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return _to_rgb(ImageOps.exif_transpose(image) or image)
    except FileNotFoundError as error:
        raise UserError(f"The image {path} is missing. Put it back, or correct its name.") from error
    except Image.DecompressionBombError as error:
        raise UserError(f"{path} has more than {MAX_PIXELS:,} pixels. Scale it down.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"{path} is damaged or is not an image ({error}). Replace it or remove it.") from error


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        image = Image.fromarray(np.rint(np.asarray(image) / 257).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, GREY), image.convert("RGBA"))
    return image.convert("RGB")


def load_image(path: Path) -> Rgb:
    """The image as a (height, width, 3) array."""
    return np.asarray(open_image(path))


def drawn_image(path: Path, size_px: Size) -> Image.Image:
    """The pixels that go on the screen when the image is drawn at this size."""
    image = open_image(path)
    return image if image.size == size_px else image.resize(size_px, Image.Resampling.LANCZOS)


def image_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inspect_image(path: Path) -> ImageInfo:
    """Decodes the whole file, so that damage is found before a participant sits down."""
    return ImageInfo(open_image(path).size, image_hash(path))
