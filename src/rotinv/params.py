"""params.yaml as typed settings. docs/parameters.md says how its sections are laid over each other."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from rotinv.data.options import DataOptions
from rotinv.errors import RotinvError
from rotinv.evaluation.options import EvaluationOptions
from rotinv.extraction.options import ExtractionOptions
from rotinv.models import KINDS, model_class
from rotinv.settings import Settings, validate
from rotinv.training.device import Hardware
from rotinv.training.recipe import Recipe
from rotinv.yaml_file import read_yaml

Section = dict[str, Any]
BUDGETS = {"steps", "epochs"}


@dataclass(frozen=True)
class Run:
    """One model on one data set."""

    kind: str
    options: Any
    recipe: Recipe
    seeds: tuple[int, ...]


@dataclass(frozen=True)
class _Dataset(Settings):
    data: Section
    options: Section
    training: Section
    extraction: Section
    evaluation: Section


@dataclass(frozen=True)
class _Entry(Settings):
    """What an entry of `models` or `runs` holds besides the model's options."""

    training: Section = field(default_factory=dict)
    seeds: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Params(Settings):
    profile: str
    local_data: str
    seeds: tuple[int, ...]
    hardware: Hardware
    training: Section
    extraction: Section
    evaluation: Section
    models: dict[str, Section]
    datasets: dict[str, _Dataset]
    runs: dict[str, Section]

    @classmethod
    def load(cls, path: Path = Path("params.yaml")) -> "Params":
        values = read_yaml(path)
        try:
            return cls.from_mapping(values)
        except RotinvError as error:
            raise RotinvError(f"in {path}, {error}") from None

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> "Params":
        """Checks every value, so that a mistake stops the first stage and not the one that reads it."""
        params = validate(cls, values)
        params._check_names()
        params._check_unused_sections()
        for dataset in params.datasets:
            params.data(dataset)
            params.extraction_of(dataset)
            params.evaluation_of(dataset)
            for model in params.models_of(dataset):
                params.run(dataset, model)
        return params

    def models_of(self, dataset: str) -> list[str]:
        return [run["model"] for run in self.runs.values() if run["dataset"] == dataset]

    def data(self, dataset: str) -> DataOptions:
        return validate(DataOptions, self.datasets[dataset].data, f"datasets.{dataset}.data")

    def extraction_of(self, dataset: str) -> ExtractionOptions:
        own = {f"datasets.{dataset}.extraction": self.datasets[dataset].extraction}
        return _layered(ExtractionOptions, {"extraction": self.extraction, **own})

    def evaluation_of(self, dataset: str) -> EvaluationOptions:
        own = {f"datasets.{dataset}.evaluation": self.datasets[dataset].evaluation}
        return _layered(EvaluationOptions, {"evaluation": self.evaluation, **own})

    def run(self, dataset: str, model: str) -> Run:
        key, shared, kind = self._run_key(dataset, model), self.datasets[dataset], self.models[model]["kind"]
        schema = model_class(kind).Options
        options = {f"datasets.{dataset}.options": _only(shared.options, _keys(schema))}
        training = {"training": self.training, f"datasets.{dataset}.training": shared.training}
        seeds, seeds_key = self.seeds, "seeds"
        for name, values in {
            f"models.{model}": _without(self.models[model], {"kind"}),
            f"runs.{key}": _without(self.runs.get(key, {}), {"dataset", "model"}),
        }.items():
            entry = validate(_Entry, _only(values, _keys(_Entry)), name)
            options[name], training[f"{name}.training"] = _without(values, _keys(_Entry)), entry.training
            if entry.seeds is not None:
                seeds, seeds_key = entry.seeds, f"{name}.seeds"
        if not seeds or len(set(seeds)) < len(seeds) or not all(0 <= seed < 2**32 for seed in seeds):
            raise RotinvError(f"{seeds_key}: give different numbers from 0 to 2³² - 1, not {list(seeds)}")
        return Run(kind, _layered(schema, options), _layered(Recipe, training), seeds)

    def _run_key(self, dataset: str, model: str) -> str:
        return f"{self.profile}-{dataset}-{model}"

    def _check_names(self) -> None:
        # Names become paths, stage names and words of commands.
        for name in (self.profile, *self.models, *self.datasets):
            if not re.fullmatch(r"\w+", name, re.ASCII):
                raise RotinvError(f"{name!r}: a name may hold only letters, digits and underscores")
        for name, model in self.models.items():
            if model.get("kind") not in list(KINDS):
                raise RotinvError(f"models.{name}.kind: one of {', '.join(KINDS)}, not {model.get('kind')!r}")
        for key, run in self.runs.items():
            for part, known in (("dataset", list(self.datasets)), ("model", list(self.models))):
                if run.get(part) not in known:
                    raise RotinvError(f"runs.{key}.{part}: one of {', '.join(known)}, not {run.get(part)!r}")
            if key != (expected := self._run_key(run["dataset"], run["model"])):
                raise RotinvError(f"runs.{key}: this run must be named {expected}")
        for dataset in self.datasets:
            if not self.models_of(dataset):
                raise RotinvError(f"datasets.{dataset}: no run uses it; add one, or remove the data set")

    def _check_unused_sections(self) -> None:
        """A misspelt key is a mistake even where no run reads it."""
        any_model = set()
        for name, model in self.models.items():
            keys = _keys(model_class(model["kind"]).Options)
            any_model |= keys
            _refuse_unknown(f"models.{name}", model, keys | _keys(_Entry) | {"kind"})
        for name, dataset in self.datasets.items():
            _refuse_unknown(f"datasets.{name}.options", dataset.options, any_model)


def _keys(schema: Any) -> set[str]:
    return {item.name for item in fields(schema)}


def _only(values: Section, keys: set[str]) -> Section:
    return {key: value for key, value in values.items() if key in keys}


def _without(values: Section, keys: set[str]) -> Section:
    return _only(values, set(values) - keys)


def _refuse_unknown(section: str, values: Section, known: set[str]) -> None:
    if unknown := _without(values, known):
        raise RotinvError("\n".join(f"{section}.{key}: unknown key" for key in unknown))


def _layered[T](schema: type[T], layers: dict[str, Section]) -> T:
    """Later layers win. An error names the layer that the bad value came from."""
    values: Section = {}
    origins = {"": " + ".join(name for name, layer in layers.items() if layer)}
    for name, layer in layers.items():
        if schema is Recipe and any(layer.get(budget) is not None for budget in BUDGETS):
            values = _without(values, BUDGETS)
        values |= layer
        origins |= dict.fromkeys(layer, name)
    return validate(schema, values, origins)
