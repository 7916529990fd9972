"""The results of one profile, checked against its list of data sets and models."""

from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from rotinv.errors import RotinvError
from rotinv.reporting.names import in_order
from rotinv.results import DatasetResult


@dataclass(frozen=True)
class Study:
    profile: str
    #: Each holds the listed models only, in the report's order.
    results: list[DatasetResult]
    not_run: list[str]

    @classmethod
    def load(cls, profile: str, datasets: dict[str, list[str]], folder: Path) -> "Study":
        results, not_run = [], []
        for name, models in datasets.items():
            if not any((folder / name).glob("*")):
                not_run.append(name)
                continue
            remedy = f"run `dvc repro evaluate@{profile}-{name}`"
            try:
                result = DatasetResult.load(folder / name)
            except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile) as error:
                raise RotinvError(f"cannot read the results in {folder / name} ({error}): {remedy}") from None
            if missing := [model for model in models if model not in result.models]:
                raise RotinvError(f"the results in {folder / name} lack {', '.join(missing)}: {remedy}")
            listed = {model: result.models[model] for model in in_order(models)}
            results.append(replace(result, name=name, models=listed))
        return cls(profile, results, not_run)

    @property
    def of_papers(self) -> list[DatasetResult]:
        return [result for result in self.results if not is_users(result)]


def is_users(result: DatasetResult) -> bool:
    return result.info["source"] == "folder"


def has_labels(result: DatasetResult) -> bool:
    """A single class counts as none."""
    return len(result.info["classes"]) > 1


def is_upright_study(result: DatasetResult) -> bool:
    """Whether it follows the SWN-GCN protocol: classifiers trained upright and tested by angle."""
    classifies = any(model.uses_labels and model.by_angle for model in result.models.values())
    return classifies and not result.info["turn_degrees"] and not is_users(result)


def dataset_title(result: DatasetResult) -> str:
    return f"{result.name}: {result.info['title']}"


def arrays_by_model(result: DatasetResult, pattern: str) -> dict[str, np.ndarray]:
    """The arrays whose key is `pattern` with a model's name in it."""
    keys = {name: pattern.format(name) for name in result.models}
    return {name: result.arrays[key] for name, key in keys.items() if key in result.arrays}
