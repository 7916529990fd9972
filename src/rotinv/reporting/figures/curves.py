"""Figures of numbers: scores by angle, by epoch and by batch size."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes

from rotinv.reporting.figures.style import WIDTH, Canvas, canvas, export, label, look

#: A curve for each model. NaN leaves a gap.
Curves = dict[str, np.ndarray]


def _legend(drawing: Canvas, axes: Axes, names: Sequence[str]) -> None:
    drawing.legend(axes.lines[: len(names)], [label(name) for name in names], loc="outside right center")


def polar_accuracy(angles: list[float], panels: dict[str, Curves], order: list[str]) -> dict[str, bytes]:
    """A polar panel for each title. `order` fixes each model's colour; the first panel has every model."""
    drawing = canvas(min(WIDTH, 1.9 + 3 * len(panels)), 3.2)
    radians = np.deg2rad([*angles, angles[0] + 360])
    for index, (title, curves) in enumerate(panels.items()):
        axes = drawing.add_subplot(1, len(panels), index + 1, projection="polar")
        for name, values in curves.items():
            axes.plot(radians, [*values, values[0]], mfc="none", clip_on=False, **look(order.index(name)))
        axes.set(title=title, ylim=(0, 100), xticks=np.deg2rad(range(0, 360, 30)), theta_zero_location="N")
        axes.set_yticks([25, 50, 75, 100], ["25", "50", "75", "100%"], size=6.5, color="#555555")
        axes.set(rlabel_position=15, axisbelow=False)
        axes.grid(color="black", alpha=0.13)
        axes.spines["polar"].set_color("#bbbbbb")
    _legend(drawing, drawing.axes[0], list(next(iter(panels.values()))))
    return export(drawing, pdf=True)


def by_angle(angles: list[float], panels: dict[str, Curves], order: list[str]) -> dict[str, bytes]:
    """A panel for each quantity."""
    drawing = canvas(WIDTH, 2.7)
    for axes, (quantity, curves) in zip(
        drawing.subplots(1, len(panels), squeeze=False).flat, panels.items(), strict=True
    ):
        for name, values in curves.items():
            axes.plot(angles, values, mfc="none", **look(order.index(name)))
        axes.set(xlabel="Angle (degrees)", ylabel=quantity, xticks=range(0, 360, 90))
        axes.grid()
    _legend(drawing, drawing.axes[0], list(next(iter(panels.values()))))
    return export(drawing, pdf=True)


def cprr_matrices(angles: list[float], matrices: Curves) -> dict[str, bytes]:
    """A heat map for each model, all on one scale."""
    rows = ceil(len(matrices) / 4)
    columns = ceil(len(matrices) / rows)
    side, left, foot = 1.52, 0.55, 0.45
    width, height = left + columns * side + 0.6, foot + rows * (side + 0.1)
    drawing = canvas(width, height, automatic_layout=False)
    lowest = min(np.nanmin(matrix, initial=0.9) for matrix in matrices.values())
    ticks = range(0, len(angles), ceil(len(angles) / 4))
    degrees = [f"{angles[tick]:g}" for tick in ticks]
    for index, (name, matrix) in enumerate(matrices.items()):
        x, y = left + index % columns * side, height - (index // columns + 1) * (side + 0.1)
        axes = drawing.add_axes((x / width, y / height, (side - 0.12) / width, (side - 0.12) / height))
        image = axes.imshow(matrix, vmin=lowest, vmax=1, cmap="viridis", interpolation="nearest")
        axes.set_title(label(name, 24), y=1, pad=4)
        axes.set(xticks=[], yticks=[])
        if index + columns >= len(matrices):
            axes.set_xticks(ticks, degrees)
            axes.set_xlabel("To (degrees)")
        if index % columns == 0:
            axes.set_yticks(ticks, degrees)
            axes.set_ylabel("From (degrees)")
    bar = drawing.add_axes(((width - 0.64) / width, foot / height, 0.1 / width, (side - 0.12) / height))
    drawing.colorbar(image, cax=bar, label="CPRR")
    return export(drawing, all_colours=True)


def jacobian_fit(runs: dict[str, list[np.ndarray]], published: float | None) -> dict[str, bytes]:
    """R² by epoch. Each model has an array of (epoch, R²) rows for each seed."""
    drawing = canvas(4.6, 2.7)
    axes = drawing.add_subplot()
    handles = {}
    for index, (name, seeds) in enumerate(runs.items()):
        for history in seeds:
            (handles[label(name)],) = axes.plot(*history.T, **look(index))
    if published is not None:
        handles[f"Published: above {published}"] = axes.axhline(published, color="black", ls="--", lw=0.8)
    axes.set(xlabel="Epoch", ylabel="R² of the approximate metric")
    axes.set_xlim(left=0)
    axes.ticklabel_format(useOffset=False)
    axes.grid()
    drawing.legend(handles.values(), handles.keys(), loc="outside upper center", ncols=3)
    return export(drawing, pdf=True)
