"""The report as plain data. Every string is text: the renderers escape all of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev


class Code(str):
    """Text to set in a fixed-width font."""


@dataclass(frozen=True)
class Number:
    """A mean over seeds, with their sample standard deviation if there are several."""

    value: float | None
    digits: int = 1
    spread: float | None = None
    #: Says how many seeds the mean is over, if not all of them.
    note: str = ""
    best: bool = False

    @classmethod
    def over(cls, values: Sequence[float | None], scale: float = 1, digits: int = 1) -> "Number":
        defined = [scale * value for value in values if value is not None]
        if not defined:
            return cls(None)
        note = f"({len(defined)} of {len(values)} seeds)" if len(defined) < len(values) else ""
        return cls(fmean(defined), digits, stdev(defined) if len(defined) > 1 else None, note)

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        spread = "" if self.spread is None else f" ± {self.spread:.{self.digits}f}"
        return f"{self.value:,.{self.digits}f}{spread} {self.note}".rstrip()


#: None is an empty cell: the figure does not apply, or was not published.
Cell = str | Number | None


@dataclass(frozen=True)
class Paragraph:
    text: str
    #: Set apart, for what a reader must not miss.
    notice: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: list[str]


@dataclass(frozen=True)
class Table:
    #: The stem of its files.
    name: str
    caption: str
    header: list[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def columns(self) -> list[list[Cell]]:
        return [[row[index] for row in self.rows] for index in range(len(self.header))]

    @property
    def numeric(self) -> list[bool]:
        return [any(isinstance(cell, Number) for cell in column) for column in self.columns]

    def without_empty_columns(self) -> "Table":
        kept = [index for index, cells in enumerate(self.columns) if any(cells)]
        rows = [[row[index] for index in kept] for row in self.rows]
        return Table(self.name, self.caption, [self.header[index] for index in kept], rows)


@dataclass(frozen=True)
class Figure:
    #: The stem of its files.
    name: str
    caption: str
    #: The content of each file, by suffix. There is always a "png".
    files: dict[str, bytes]


Block = Paragraph | Bullets | Table | Figure


@dataclass(frozen=True)
class Section:
    """A heading, what stands under it, and its subsections. The outermost one is the report."""

    title: str
    blocks: list[Block] = field(default_factory=list)
    sections: list["Section"] = field(default_factory=list)

    def walk(self, level: int = 1) -> Iterator[tuple[int, "Section"]]:
        yield level, self
        for section in self.sections:
            yield from section.walk(level + 1)

    @property
    def anchor(self) -> str:
        """What git hosts derive from the title."""
        return re.sub(r"[^\w\- ]", "", self.title.lower()).replace(" ", "-")


def in_words(parts: Iterable[str]) -> str:
    """A list as in a sentence: "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last
