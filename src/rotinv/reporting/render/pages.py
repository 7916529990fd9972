"""README.md and index.html."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from rotinv.reporting.document import Cell, Code, Number, Section, Table

# Inline markup, the starts of lists, and what git hosts turn into links, formulas or emoji.
_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")


def markdown_text(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, Code):
        return f"`{cell}`" if cell else ""
    if isinstance(cell, Number):
        unbroken = str(cell).replace(" ± ", "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}")
        return f"**{unbroken}**" if cell.best else unbroken
    text = _MARKUP.sub(r"\\\g<0>", " ".join(cell.split()))
    return _LIST_NUMBER.sub(r"\g<0>\\", text)


def markdown_table(table: Table) -> str:
    rows = [[markdown_text(cell) for cell in row] for row in (table.header, *table.rows)]
    rows.insert(1, ["--:" if numeric else "---" for numeric in table.numeric])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def markdown(report: Section) -> str:
    return _render("report.md.jinja", report=report)


def html(report: Section, explorer: dict[str, Any] | None) -> str:
    return _render("report.html.jinja", report=report, explorer=explorer)


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("rotinv.reporting"),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        md=markdown_text, md_table=markdown_table, kind=lambda part: type(part).__name__
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(values)
