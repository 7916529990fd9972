"""The evaluate stage: from one data set's stored features to the results that the report reads."""

import sys
import warnings
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from rotinv.data.collection import replacing
from rotinv.evaluation.angle_scores import Measurements
from rotinv.evaluation.figure_data import figure_arrays
from rotinv.evaluation.measure import Data, measure
from rotinv.evaluation.options import EvaluationOptions
from rotinv.features import ANGLES, FeatureIndex, Features
from rotinv.layout import DatasetPaths
from rotinv.results import DatasetResult, ModelResult

LIBRARIES = ("numpy", "scikit-learn", "umap-learn")
NOTHING_HELD_OUT = "AUROC and AUPRC are undefined on the validation part, which has no held-out images."


def evaluate(paths: DatasetPaths, options: EvaluationOptions, threads: int | None) -> None:
    index = FeatureIndex.load(paths.features)
    data = Data.load(paths.prepared, index.options["split"])
    info = asdict(data.info)
    if data.info.held_out and data.split == "validation":
        info["notes"].append(NOTHING_HELD_OUT)
        print(f"{paths.dataset}: {NOTHING_HELD_OUT}", file=sys.stderr)

    runs = [(name, seed) for name, model in index.models.items() for seed in model["seeds"]]
    job = delayed(partial(_measure_run, paths.features.absolute(), paths.prepared.absolute(), options))
    pool = Parallel(min(threads or cpu_count(), len(runs)), return_as="generator")
    jobs = tqdm(pool(job(*run) for run in runs), f"evaluate {paths.dataset}", len(runs), disable=None)
    done = dict(zip(runs, jobs, strict=True))
    with threadpool_limits(1):
        arrays = figure_arrays(paths.features, index, data, options)

    models = {}
    for name, model in index.models.items():
        measured = [asdict(done[name, seed][0]) for seed in model["seeds"]]
        models[name] = ModelResult(**model, **_by_seed(measured))
        arrays |= done[name, model["seeds"][0]][1]
    result = DatasetResult(
        name=paths.dataset,
        info=info,
        split=data.split,
        settings={"extraction": index.options, "evaluation": asdict(options)},
        versions=index.versions | {library: version(library) for library in LIBRARIES},
        angles=[float(angle) for angle in ANGLES] if index.options["by_angle"] else [],
        models=models,
        arrays=arrays,
    )
    with replacing(paths.results) as folder:
        result.save(folder)


def _measure_run(
    features: Path, prepared: Path, options: EvaluationOptions, name: str, seed: int
) -> tuple[Measurements, dict[str, np.ndarray]]:
    index = FeatureIndex.load(features)
    data = Data.load(prepared, index.options["split"])
    # Cores share out whole models and each sum is taken by one thread, so no score depends on their number.
    with threadpool_limits(1), warnings.catch_warnings():
        # Collapsed features and rare classes make scikit-learn warn. The scores say as much.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return measure(Features.load(features, name, seed), name, index.models[name], data, options)


def _by_seed(values: list[Any]) -> Any:
    """Turns one nested dict for each seed into one nested dict of lists."""
    if not isinstance(values[0], dict):
        return values
    return {key: _by_seed([value[key] for value in values]) for key in values[0]}
