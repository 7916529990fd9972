"""One training with changed parameters, scored on validation images by the pipeline's own code."""

import hashlib
import json
import tempfile
import warnings
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from rotinv import profiles
from rotinv.data.dataset import load_split
from rotinv.data.download import download
from rotinv.data.options import DataOptions
from rotinv.data.prepare import prepare
from rotinv.evaluation.measure import Data, measure
from rotinv.evaluation.options import EvaluationOptions
from rotinv.extraction.batchnorm import batch_norms
from rotinv.extraction.extract import extract_model
from rotinv.extraction.options import ExtractionOptions
from rotinv.models.base import Shape
from rotinv.params import Params, Run
from rotinv.settings import Settings, validate
from rotinv.training.device import Device, Hardware
from rotinv.training.loop import train

PREPARED = Path("data/tuning")


@dataclass(frozen=True)
class Search(Settings):
    """Trains each of `models` with each of `candidates`. Both those and `fixed` are written as in `runs`."""

    #: One name, or several.
    dataset: str | tuple[str, ...]
    models: tuple[str, ...]
    #: The best candidate has the highest mean of these.
    scores: tuple[str, ...]
    extraction: dict[str, Any]
    fixed: dict[str, Any]
    candidates: tuple[dict[str, Any], ...]
    seeds: tuple[int, ...] = (100,)
    profile: str = "cpu"

    def trials(self) -> list["Trial"]:
        base, trials = profiles.build(self.profile), []
        datasets = [self.dataset] if isinstance(self.dataset, str) else self.dataset
        for dataset, model, candidate in product(datasets, self.models, self.candidates):
            entry = profiles.merge(
                profiles.merge({"dataset": dataset, "model": model}, self.fixed), candidate
            )
            changes = {
                "runs": {f"{self.profile}-{dataset}-{model}": entry},
                "datasets": {dataset: {"extraction": self.extraction | {"split": "validation"}}},
            }
            params = validate(Params, profiles.merge(base, changes))
            run = params.run(dataset, model)
            settings = params.data(dataset), params.extraction_of(dataset), params.evaluation_of(dataset)
            trials += [Trial(dataset, model, candidate, seed, run, *settings) for seed in self.seeds]
        return trials


@dataclass(frozen=True)
class Trial:
    dataset: str
    model: str
    candidate: dict[str, Any]
    seed: int
    run: Run
    data: DataOptions
    extraction: ExtractionOptions
    evaluation: EvaluationOptions

    @cached_property
    def key(self) -> str:
        """Changes with every parameter that decides the scores."""
        settings = self.run.options, self.run.recipe, self.data, self.extraction, self.evaluation
        return _digest([self.run.kind, self.seed, *map(_changed_fields, settings)])

    def prepared(self, local_data: Path = Path("src/rotinv/data/mnist_sample")) -> Path:
        """The folder of prepared images, which is made on first use."""
        folder = PREPARED / _digest(asdict(self.data))
        if not folder.exists():
            with tempfile.TemporaryDirectory() as scratch:
                download(self.data, local_data, Path(scratch, "source"))
                prepare(self.data, Path(scratch, "source"), folder)
            (folder / "test.npz").unlink()
        return folder

    def score(self) -> dict[str, Any]:
        """Every score in percent, and the training's `seconds` and `device`."""
        device, data = Device.choose(Hardware(threads=1)), Data.load(self.prepared(), "validation")
        splits = {"train": load_split(self.prepared(), "train"), "validation": data.scored}
        shape, run = Shape(data.info.channels, data.info.size, len(data.info.classes)), self.run
        model, record = train(
            run.kind, run.options, shape, run.recipe, splits["train"], data.scored, self.seed, device
        )
        features = extract_model(self.model, model, splits, data.info, self.extraction, device)
        entry = {"uses_labels": model.uses_labels, "has_batch_norm": bool(batch_norms(model))}
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            measured, _ = measure(features, self.model, entry, data, self.evaluation)
        scores = {name: value and round(100 * value, 2) for name, value in measured.scores.items()}
        return scores | {"seconds": round(record.train_seconds), "device": device.torch_device.type}


def _changed_fields(settings: Any) -> dict[str, Any]:
    """Leaving out the defaults keeps a key as it is when a new option is added."""
    values = asdict(settings)
    return {item.name: values[item.name] for item in fields(settings) if values[item.name] != item.default}


def _digest(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
