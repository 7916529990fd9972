"""The table of deviations in deviations.toml, for the report and for docs/deviations.md."""

import tomllib
from importlib.resources import files

from rotinv.reporting.document import Code, Paragraph, Section, Table
from rotinv.reporting.render.pages import markdown_table

_COLUMNS = {"topic": "Topic", "paper": "The supplement states", "code": "The authors' code", "ours": "Ours"}
_INTRODUCTION = (
    "Where we fill a gap in a paper or depart from it. We had the two supplements and the SWN-GCN authors' "
    "code, but neither main paper, and found no code for IQVAE. An empty cell means that the source says "
    "nothing. The last column names the parameter in params.yaml, whose value depends on the profile."
)
_COMMAND = ".venv/bin/python -m rotinv.reporting.deviations > docs/deviations.md"


def _tables() -> list[Table]:
    studies = tomllib.loads(files("rotinv.reporting").joinpath("deviations.toml").read_text(encoding="utf-8"))
    return [
        Table(
            f"deviations_{name}",
            study["caption"],
            [*_COLUMNS.values(), "Parameter"],
            [[*map(row.get, _COLUMNS), Code(row.get("parameter", ""))] for row in study["row"]],
        ).without_empty_columns()
        for name, study in studies.items()
    ]


def deviations_section() -> Section:
    return Section("Deviations", [Paragraph(_INTRODUCTION), *_tables()])


def manual_page() -> str:
    parts = ["# Deviations from the papers", _INTRODUCTION]
    for table in _tables():
        parts += [f"## {table.caption.rstrip('.')}", markdown_table(table)]
    parts += [
        "## Changing this page",
        "Reports hold the same tables. Edit `src/rotinv/reporting/deviations.toml`, then run:",
        f"```sh\n{_COMMAND}\n```",
    ]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(manual_page())
