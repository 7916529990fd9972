"""Which models, with which seeds, a data set's results are made of."""

import json
import shutil
import sys

from rotinv.layout import DatasetPaths


def write_plan(paths: DatasetPaths, seeds: dict[str, tuple[int, ...]]) -> None:
    paths.plan.parent.mkdir(parents=True, exist_ok=True)
    paths.plan.write_text(json.dumps(seeds) + "\n")
    # DVC hashes the whole folder but pushes only listed models, so a leftover would make every clone stale.
    for folder in sorted(paths.models.glob("*/")):
        if folder.name not in seeds:
            aside = paths.unlisted_models / folder.name
            shutil.rmtree(aside, ignore_errors=True)
            aside.parent.mkdir(exist_ok=True)
            folder.rename(aside)
            print(f"{folder} is no longer among the runs: moved it to {aside}", file=sys.stderr)


def read_plan(paths: DatasetPaths) -> dict[str, list[int]]:
    return json.loads(paths.plan.read_text())
