"""Runs the searches of tuning/searches.yaml on validation data, and writes a table for each.

A trial whose parameters are in a table already is skipped.
"""

import argparse
from itertools import product
from pathlib import Path

import torch
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from rotinv.errors import RotinvError, exit_on_error
from rotinv.settings import validate
from rotinv.yaml_file import read_yaml
from tuning.tables import Results, Row
from tuning.trials import Search, Trial


def load_searches(path: Path) -> dict[str, Search]:
    entries = read_yaml(path)
    entries.pop("shared", None)  # only a place for YAML anchors
    return {name: validate(Search, entry, name) for name, entry in entries.items()}


def _score(trial: Trial) -> tuple[Trial, Row | RotinvError]:
    try:
        return trial, trial.score()
    except RotinvError as error:
        return trial, error


def run_searches(path: Path, names: list[str], jobs: int) -> None:
    searches = load_searches(path)
    if unknown := set(names) - set(searches):
        raise RotinvError(f"{path} has no search {', '.join(sorted(unknown))}; it has {', '.join(searches)}")
    tables = {name: Results(searches[name], path.parent / "results" / f"{name}.csv") for name in searches}
    chosen = {name: tables[name] for name in names or searches}
    for table, other in product(chosen.values(), tables.values()):
        table.borrow(other)
    waiting: dict[str, list[tuple[Results, Trial]]] = {}
    for table in chosen.values():
        for trial in table.missing():
            waiting.setdefault(trial.key, []).append((table, trial))
    distinct = [trial for (_, trial), *_ in waiting.values()]
    for trial in distinct:
        trial.prepared()
    pool, failures = Parallel(jobs, return_as="generator_unordered", batch_size=1), []
    for done, found in tqdm(pool(map(delayed(_score), distinct)), "trials", len(distinct)):
        if isinstance(found, RotinvError):
            failures.append(f"{done.model} on {done.dataset} with {done.candidate}: {found}")
            continue
        for table, trial in waiting[done.key]:
            table.add(trial, found)
    if failures:
        raise RotinvError("\n".join(failures))
    for name, table in chosen.items():
        print(f"\n{name}\n{table.summary().to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tuning", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SEARCH", help="default: all")
    parser.add_argument("--file", type=Path, default=Path(__file__).with_name("searches.yaml"), dest="path")
    parser.add_argument("--jobs", type=int, default=1 if torch.cuda.is_available() else cpu_count())
    with exit_on_error():
        run_searches(**vars(parser.parse_args()))
