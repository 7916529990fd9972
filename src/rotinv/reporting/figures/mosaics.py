"""Figures made of images: samples, outliers, clusters and interpolations."""

import textwrap
from math import ceil

import numpy as np
from PIL import Image

from rotinv.reporting.figures.style import WIDTH, Canvas, canvas, export, label

# Layouts are in pixels, and images are scaled by whole numbers where they fit, so that they stay sharp.
_DPI = 200
_PAGE = round(WIDTH * _DPI)
_LINE = 24


def mosaic(images: np.ndarray) -> Image.Image:
    """Joins uint8 images (rows, columns, C, S, S) edge to edge."""
    rows, columns, channels, size, _ = images.shape
    pixels = images.transpose(0, 3, 1, 4, 2).reshape(rows * size, columns * size, channels)
    return Image.fromarray(pixels if channels == 3 else pixels[..., 0])


class _Sheet:
    """A page on which pictures and text are placed from the top left corner."""

    def __init__(self, width: int, height: int) -> None:
        self.page = Image.new("RGB", (width, height), "white")
        self.drawing: Canvas = canvas(width / _DPI, height / _DPI, automatic_layout=False)

    def place(self, images: np.ndarray, left: int, top: int, side: int) -> None:
        rows, columns = images.shape[:2]
        method = Image.Resampling.NEAREST if side >= images.shape[-1] else Image.Resampling.LANCZOS
        self.page.paste(mosaic(images).resize((columns * side, rows * side), method), (left, top))

    def write(
        self, text: str, x: float, y: float, ha: str = "center", va: str = "bottom", size: float = 7
    ) -> None:
        self.drawing.text(x / self.page.width, 1 - y / self.page.height, text, ha=ha, va=va, size=size)

    def export(self, colour: bool) -> dict[str, bytes]:
        self.drawing.figimage(np.asarray(self.page), zorder=-1)
        return export(self.drawing, all_colours=colour)


def _side(images: np.ndarray, room: int) -> int:
    size = images.shape[-1]
    return room // size * size or room


def titled_images(images: np.ndarray, titles: list[str]) -> dict[str, bytes]:
    """Images (N, C, S, S) in rows of ten, each under its title."""
    columns, pitch = min(10, len(images)), _PAGE // 10
    side = _side(images, pitch - 8)
    # Mixed wafer patterns are joined by plus signs, which are the places to break them.
    wrapped = [
        textwrap.wrap(label(title, 36).replace("+", " +" if len(title) > 13 else "+"), 13)[:4]
        for title in titles
    ]
    heading = _LINE * max(map(len, wrapped)) + 10
    sheet = _Sheet(columns * pitch, ceil(len(images) / columns) * (heading + side) + 8)
    for index, (image, lines) in enumerate(zip(images, wrapped, strict=True)):
        middle, top = index % columns * pitch + pitch // 2, index // columns * (heading + side) + heading
        sheet.place(image[None, None], middle - side // 2, top, side)
        sheet.write("\n".join(lines), middle, top - 3, size=6)
    return sheet.export(colour=images.shape[1] == 3)


def titled_rows(images: list[np.ndarray], titles: list[str]) -> dict[str, bytes]:
    """Rows of images, each (columns, C, S, S) and beside its title."""
    rows, columns = len(images), max(map(len, images))
    margin = 210
    side = _side(images[0], min(128, (_PAGE - margin) // columns))
    sheet = _Sheet(margin + columns * side + 8, rows * (side + 8) + 8)
    for index, (row, title) in enumerate(zip(images, titles, strict=True)):
        top = 8 + index * (side + 8)
        sheet.place(row[None], margin, top, side)
        sheet.write(title, margin - 12, top + side / 2, ha="right", va="center")
    return sheet.export(colour=images[0].shape[1] == 3)


def interpolations(strips: dict[str, np.ndarray], pairs: list[str]) -> dict[str, bytes]:
    """A row for each pair of classes, and a block of columns (pairs, steps, C, S, S) for each model."""
    first = next(iter(strips.values()))
    steps, side = first.shape[1], min(first.shape[-1], 52)
    margin, gap, heading = 30 + 13 * max(map(len, pairs)), 20, 44
    sheet = _Sheet(margin + len(strips) * (steps * side + gap), heading + len(pairs) * side + 10)
    for index, (title, strip) in enumerate(strips.items()):
        left = margin + index * (steps * side + gap)
        sheet.place(strip, left, heading, side)
        sheet.write(label(title), left + steps * side / 2, heading - 8, size=8)
    for index, pair in enumerate(pairs):
        sheet.write(pair, margin - 10, heading + (index + 0.5) * side, ha="right", va="center")
    return sheet.export(colour=first.shape[2] == 3)
