"""What all figures share: fonts, colours, markers, safe labels, and files that are the same on every run."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import matplotlib.figure
from matplotlib import font_manager, style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

Canvas = matplotlib.figure.Figure

#: Inches: the text width of a two-column paper.
WIDTH = 7.2
# Okabe and Ito's palette with a darker yellow, then two of Tol's muted colours and one dark red.
COLOURS = [
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#c9bb1e"),
    *("#332288", "#882255", "#44aa99"),
]
GREY = "#c8c8c8"
# Bokeh's name for each of Matplotlib's markers. With 11 colours, 77 series all differ.
MARKERS = {
    "o": "circle",
    "s": "square",
    "^": "triangle",
    "D": "diamond",
    "v": "inverted_triangle",
    "P": "plus",
    "*": "star",
}
_SETTINGS: Any = {
    "figure.dpi": 200,
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#dddddd",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "text.parse_math": False,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Also sets aside the user's own matplotlibrc."""
    with style.context(["default", _SETTINGS]):
        yield


def look(index: int) -> dict[str, Any]:
    """The colour and marker of a series."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": list(MARKERS)[index % len(MARKERS)]}


def canvas(width: float, height: float, automatic_layout: bool = True) -> Canvas:
    return Canvas(figsize=(width, height), layout="constrained" if automatic_layout else None)


@cache
def _drawable() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap())


def label(text: str, longest: int = 28) -> str:
    """A name on one line, cut in the middle to fit, with code points for the letters that the font lacks."""
    text = "".join(c if ord(c) in _drawable() else f"[U+{ord(c):04X}]" for c in " ".join(text.split()))
    half = (longest - 1) // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[-half:]}"


def export(drawing: Canvas, pdf: bool = False, all_colours: bool = False) -> dict[str, bytes]:
    """PNG, and PDF for line drawings. A palette makes a PNG smaller, but would spoil photographs."""
    renderer = FigureCanvasAgg(drawing)
    renderer.draw()
    picture = Image.frombuffer("RGBA", renderer.get_width_height(), renderer.buffer_rgba()).convert("RGB")
    if not all_colours:
        picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    files = {"png": io.BytesIO()}
    picture.save(files["png"], "png", dpi=(drawing.dpi, drawing.dpi))
    if pdf:
        drawing.set_layout_engine("none")
        files["pdf"] = io.BytesIO()
        drawing.savefig(files["pdf"], format="pdf", metadata={"CreationDate": None, "Producer": None})
    return {suffix: file.getvalue() for suffix, file in files.items()}
