"""UMAP panels."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from rotinv.reporting.figures.style import GREY, WIDTH, canvas, export, label, look
from rotinv.results import DatasetResult

MOST_COLOURED_CLASSES = 20


@dataclass(frozen=True)
class PointGroup:
    label: str
    points: np.ndarray
    look: dict[str, Any]


def by_class(result: DatasetResult, count: int) -> list[PointGroup]:
    """The points of each highlighted class, after those of all the others in grey."""
    classes, held_out = result.info["classes"], result.info["held_out"]
    if not classes:
        return [PointGroup("images", np.arange(count), look(0))]
    labels = result.arrays["points/labels"]
    coloured = (result.info["highlighted"] or list(range(len(classes))))[:MOST_COLOURED_CLASSES]
    rest = np.flatnonzero(~np.isin(labels, coloured))
    groups = [PointGroup("other classes", rest, {"color": GREY, "marker": "o"})]
    for position, index in enumerate(coloured):
        name = f"{classes[index]} (held out)" if index in held_out else classes[index]
        groups.append(PointGroup(name, np.flatnonzero(labels == index), look(position)))
    return [group for group in groups if len(group.points)]


def umap_panels(panels: dict[str, np.ndarray], groups: list[PointGroup]) -> dict[str, bytes]:
    """One panel for each title and its (points, 2) coordinates, above a shared legend."""
    rows = ceil(len(panels) / 4)
    columns = ceil(len(panels) / rows)
    side = min(WIDTH / columns, 3.0)
    width = max(columns * side, 4.5)
    labels = [label(group.label) for group in groups]
    legend_columns = max(1, min(len(labels), int(width / (0.42 + 0.062 * max(map(len, labels))))))
    legend = 0.12 + 0.17 * ceil(len(labels) / legend_columns) if len(groups) > 1 else 0
    height = rows * (side + 0.15) + legend
    drawing = canvas(width, height, automatic_layout=False)
    count = sum(len(group.points) for group in groups)
    size = float(np.clip(50 * side / np.sqrt(count), 1.6, 5))
    for index, (title, points) in enumerate(panels.items()):
        left = (width - columns * side) / 2 + index % columns * side + 0.04
        bottom = height - (index // columns + 1) * (side + 0.15) + 0.02
        axes = drawing.add_axes(
            (left / width, bottom / height, (side - 0.08) / width, (side - 0.08) / height)
        )
        axes.set(xticks=[], yticks=[])
        axes.set_title(label(title), y=1, pad=4)
        axes.spines[:].set(visible=True, color="#999999")
        # In rounds, so that no class lies wholly on top of another.
        for round_ in range(4):
            for group in groups:
                layer = 1 if group.look["color"] == GREY else 2
                part = points[group.points[round_::4]].T
                axes.plot(*part, ls="", ms=size, mew=0, alpha=0.85, zorder=layer, **group.look)
    if legend:
        handles = [Line2D([], [], ls="", ms=5, mew=0, **group.look) for group in groups]
        drawing.legend(
            handles, labels, loc="lower center", ncols=legend_columns, handletextpad=0, columnspacing=1.0
        )
    return export(drawing)
