"""Runs the searches of tuning/searches.yaml on validation data, and writes a table for each.

A trial whose parameters are in its table already is skipped. Delete the table to run it again.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from rotinv.errors import RotinvError, exit_on_error
from rotinv.settings import validate
from rotinv.yaml_file import read_yaml
from tuning.trials import Search, Trial

Row = dict[str, Any]


def load_searches(path: Path) -> dict[str, Search]:
    entries = read_yaml(path)
    entries.pop("shared", None)  # only a place for YAML anchors
    return {name: validate(Search, entry, name) for name, entry in entries.items()}


class Results:
    """One search's table. Scores are percentages."""

    def __init__(self, search: Search, path: Path) -> None:
        self.search, self.path, self.trials = search, path, search.trials()
        rows = pd.read_csv(path, dtype={"key": str}).to_dict("records") if path.exists() else []
        self.rows: dict[str, Row] = {row["key"]: row for row in rows}

    def add(self, trial: Trial, found: dict[str, Any]) -> None:
        """Keeps the rows of candidates that are no longer listed: they were tried too."""
        if unknown := [name for name in self.search.scores if name not in found]:
            raise RotinvError(f"{trial.model} has no score {', '.join(unknown)}; it has {', '.join(found)}")
        scores = {name: found[name] and round(100 * found[name], 2) for name in self.search.scores}
        self.rows[trial.key] = _names(trial) | scores | {"seconds": round(found["seconds"]), "key": trial.key}
        self.path.parent.mkdir(exist_ok=True)
        partial = self.path.with_suffix(".partial")
        pd.DataFrame(self.rows.values()).to_csv(partial, index=False)
        partial.replace(self.path)

    def lacks(self, trial: Trial) -> bool:
        row = self.rows.get(trial.key, {})
        return any(pd.isna(row.get(name)) for name in self.search.scores)

    def summary(self) -> pd.DataFrame:
        scores = list(self.search.scores)
        table = pd.DataFrame(self.rows[trial.key] | _names(trial) for trial in self.trials)
        means = table.groupby(["model", "tried"], sort=False)[["seconds", *scores]].mean()
        means["mean"] = means[scores].mean(axis=1, skipna=False)
        means["best"] = (means["mean"] == means.groupby("model")["mean"].transform("max")).map({True: "*"})
        return means.round(1).fillna("")


def _names(trial: Trial) -> Row:
    changes = {**trial.candidate, **trial.candidate.get("training", {})}
    tried = " ".join(f"{key}={json.dumps(value)}" for key, value in changes.items() if key != "training")
    return {"model": trial.model, "tried": tried or "-", "seed": trial.seed}


def _score(number: int, trial: Trial) -> tuple[int, Row]:
    return number, trial.score()


def run_searches(path: Path, names: list[str], jobs: int) -> None:
    searches = load_searches(path)
    if unknown := set(names) - set(searches):
        raise RotinvError(f"{path} has no search {', '.join(sorted(unknown))}; it has {', '.join(searches)}")
    tables = {
        name: Results(searches[name], path.parent / "results" / f"{name}.csv") for name in names or searches
    }
    waiting = [(table, trial) for table in tables.values() for trial in table.trials if table.lacks(trial)]
    for _, trial in waiting:
        trial.prepared()
    pool = Parallel(jobs, return_as="generator_unordered", batch_size=1)
    finished = pool(delayed(_score)(number, trial) for number, (_, trial) in enumerate(waiting))
    for number, scores in tqdm(finished, "trials", len(waiting)):
        table, trial = waiting[number]
        table.add(trial, scores)
    for name, table in tables.items():
        print(f"\n{name}\n{table.summary().to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tuning", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SEARCH", help="default: all")
    parser.add_argument("--file", type=Path, default=Path(__file__).with_name("searches.yaml"), dest="path")
    parser.add_argument("--jobs", type=int, default=1 if torch.cuda.is_available() else cpu_count())
    with exit_on_error():
        run_searches(**vars(parser.parse_args()))
