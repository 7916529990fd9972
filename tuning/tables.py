"""A search's table of finished trials. Scores are percentages."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from rotinv.errors import RotinvError
from tuning.trials import Search, Trial

Row = dict[str, Any]


class Results:
    def __init__(self, search: Search, path: Path) -> None:
        self.search, self.path = search, path
        rows = pd.read_csv(path, dtype={"key": str}).to_dict("records") if path.exists() else []
        self.rows: dict[str, Row] = {row["key"]: row for row in rows}

    @cached_property
    def trials(self) -> list[Trial]:
        """A table that only lends its rows never needs them."""
        return self.search.trials()

    def add(self, trial: Trial, found: Row) -> None:
        """Keeps the rows of candidates that are no longer listed: they were tried too."""
        if unknown := [name for name in self.search.scores if name not in found]:
            raise RotinvError(f"{trial.model} has no score {', '.join(unknown)}; it has {', '.join(found)}")
        values = {name: found.get(name) for name in (*self.search.scores, "seconds", "device")}
        self.rows[trial.key] = _names(trial) | values | {"key": trial.key}
        self.path.parent.mkdir(exist_ok=True)
        partial = self.path.with_suffix(".partial")
        pd.DataFrame(self.rows.values()).to_csv(partial, index=False)
        partial.replace(self.path)

    def borrow(self, other: "Results") -> None:
        """Takes the trials that another search has finished."""
        for trial in self.missing():
            if self._is_complete(row := other.rows.get(trial.key, {})):
                self.add(trial, row)

    def missing(self) -> list[Trial]:
        return [trial for trial in self.trials if not self._is_complete(self.rows.get(trial.key, {}))]

    def _is_complete(self, row: Row) -> bool:
        return not any(pd.isna(row.get(name)) for name in self.search.scores)

    def summary(self) -> pd.DataFrame:
        scores = list(self.search.scores)
        table = pd.DataFrame(self.rows[trial.key] | _names(trial) for trial in self.trials)
        means = table.groupby(["dataset", "model", "tried"], sort=False)[["seconds", *scores]].mean()
        means["mean"] = means[scores].mean(axis=1, skipna=False)
        best = means.groupby(["dataset", "model"])["mean"].transform("max")
        means["best"] = (means["mean"] == best).map({True: "*"})
        return means.round(1).astype(object).fillna("")


def _names(trial: Trial) -> Row:
    changes = {**trial.candidate, **trial.candidate.get("training", {})}
    tried = " ".join(f"{key}={json.dumps(value)}" for key, value in changes.items() if key != "training")
    return {"dataset": trial.dataset, "model": trial.model, "tried": tried or "-", "seed": trial.seed}
