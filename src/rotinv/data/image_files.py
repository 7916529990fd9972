"""Finds and decodes a user's image files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rotinv.errors import RotinvError

if TYPE_CHECKING:
    from OpenImageIO import ImageInput

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
MAX_PIXELS = 50_000_000
MAX_SIDE = 16_384
_JUNK = ("thumbs.db", "desktop.ini", "__macosx", "@eadir")
_LISTED_FILES = 100


def find_files(folder: Path) -> list[Path]:
    """Every file under `folder` but hidden ones and those that file managers leave, sorted."""
    if not folder.is_dir():
        raise RotinvError(f"{folder} is not a folder")
    return list(_walk(folder, set()))


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def find_images(folder: Path) -> list[Path]:
    """The image files under `folder`, sorted. There is at least one."""
    paths = list(filter(is_image, find_files(folder)))
    if not paths:
        raise RotinvError(f"{folder} holds no images ({', '.join(SUFFIXES)})")
    return paths


def relative_name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()


def listing(lines: Iterable[object]) -> str:
    """Indented lines for an error that names files."""
    texts = [f"\n  {line}" for line in lines]
    rest = len(texts) - _LISTED_FILES
    return "".join(texts[:_LISTED_FILES]) + (f"\n  and {rest:,} more" if rest > 0 else "")


def read_image(path: Path) -> np.ndarray:
    """Upright pixels in the file's own type: (H, W) if it is grey, else (H, W, 3)."""
    # Here, so that MNIST can be read where only PyTorch's own dependencies are installed.
    import OpenImageIO as oiio

    as_stored = oiio.ImageSpec()
    as_stored.attribute("oiio:UnassociatedAlpha", 1)
    name = os.fsencode(path).decode(errors="backslashreplace")
    if name != str(path):
        raise RotinvError(f"{name}: its name is not UTF-8, so rename it")
    reader = oiio.ImageInput.open(name, as_stored) if path.is_file() else None
    if reader is None:
        raise RotinvError(f"{path}: not a readable image ({_first_line(oiio.geterror())})")
    try:
        return _decode(reader)
    except RotinvError as error:
        raise RotinvError(f"{path}: {error}") from None
    finally:
        reader.close()


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link back to a parent
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise RotinvError(f"{folder} cannot be listed: {error.strerror}") from None
    for entry in entries:
        if not entry.name.startswith(".") and entry.name.lower() not in _JUNK:
            yield from _walk(folder / entry.name, above | {real}) if entry.is_dir() else [folder / entry.name]


def _first_line(message: str) -> str:
    return message.partition("\n")[0] or "no such file"


def _decode(reader: "ImageInput") -> np.ndarray:
    header = reader.spec()
    width, height, has_alpha = header.width, header.height, header.alpha_channel == header.nchannels - 1
    orientation = header.get_int_attribute("Orientation", 1)
    file_format = reader.format_name()
    premultiplied = file_format == "tiff" and not header.get_int_attribute("oiio:UnassociatedAlpha")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise RotinvError(
            f"{width} × {height} is past the limit of {MAX_PIXELS:,} pixels, {MAX_SIDE:,} a side"
        )
    if header.nchannels - has_alpha not in (1, 3):
        raise RotinvError(f"it has {header.nchannels} channels, but files must be grey or RGB")
    if header.depth > 1 or reader.seek_subimage(1, 0):
        raise RotinvError("it is a stack of several pages: save each page as a file")
    reader.geterror()  # clears the complaint that there is no second page
    pixels = reader.read_image(0, 0, 0, header.nchannels, "unknown")
    # A truncated JPEG still gives pixels, grey from where the file ends.
    if (problem := reader.geterror()) or pixels is None:
        raise RotinvError(f"it is truncated or corrupt ({_first_line(problem)})")
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise RotinvError("it holds NaN or infinite pixels")
    if has_alpha:
        colour, alpha = pixels[..., :-1], pixels[..., -1:]
        if file_format == "tiff" and _is_measurement(alpha):
            raise RotinvError(
                f"it has {header.nchannels} channels, and the last is no transparency: "
                "files must be grey or RGB"
            )
        # Many cameras write a fourth byte and leave it at zero.
        unused = file_format != "png" and not alpha.any()
        pixels = colour if premultiplied or unused else _flatten(colour, alpha)
    if pixels.shape[2] == 1 or (pixels[..., 1:] == pixels[..., :1]).all():
        pixels = pixels[..., 0]
    return _upright(pixels, orientation)


def _opaque(alpha: np.ndarray) -> int:
    return 1 if alpha.dtype.kind == "f" else np.iinfo(alpha.dtype).max


def _is_measurement(alpha: np.ndarray) -> bool:
    """TIFF writers call a fourth stain alpha. Unlike a mask, a stain is hardly ever exactly opaque."""
    return bool(np.count_nonzero(alpha == _opaque(alpha)) < 0.1 * np.count_nonzero(alpha))


def _flatten(colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Lays the image on black, or on white if it is a black drawing that would vanish."""
    is_float, opaque = alpha.dtype.kind == "f", _opaque(alpha)
    if alpha.min() == opaque:
        return colour
    opacity = alpha.astype(np.float32) / opaque
    flat = colour * opacity
    if colour.dtype == np.uint8 and alpha.any() and flat.max() < 32:
        flat += 255 * (1 - opacity)
    return (flat if is_float else flat.round()).astype(colour.dtype)


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Applies an EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels
