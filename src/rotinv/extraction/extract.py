"""The extract stage: every model of one data set, from weights to stored features."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from rotinv.data.collection import replacing
from rotinv.data.dataset import DatasetInfo, Split, load_info, load_split
from rotinv.errors import RotinvError
from rotinv.extraction import angles, decoder
from rotinv.extraction.batchnorm import batch_norms
from rotinv.extraction.options import ExtractionOptions
from rotinv.extraction.outputs import Outputs
from rotinv.features import (
    SPLITS,
    FeatureIndex,
    Features,
    Points,
    is_digits,
    is_own,
    to_bytes,
)
from rotinv.layout import DatasetPaths
from rotinv.models.autoencoder import Autoencoder
from rotinv.models.base import Model
from rotinv.models.swn_gcn import SwnGcn
from rotinv.training.device import Device, Hardware, repeatable_kernels
from rotinv.training.weights import StoredModel, load_model


def extract(
    paths: DatasetPaths,
    models: list[str],
    seeds: dict[str, list[int]],
    options: ExtractionOptions,
    hardware: Hardware,
) -> None:
    runs = [(name, seed) for name in models for seed in seeds[name]]
    for name, seed in runs:
        for path in (paths.weights(name, seed), paths.training_record(name, seed)):
            if not path.is_file():
                raise RotinvError(f"{path} is missing: run `dvc repro` or `dvc pull`")

    device = Device.choose(hardware)
    info = load_info(paths.prepared)
    parts = SPLITS if is_own(info) else ("train", options.split)
    splits = {part: load_split(paths.prepared, part) for part in parts}
    if not len(splits[options.split]):
        raise RotinvError(f"the {options.split} part of {paths.dataset} has no images to score")

    entries: dict[str, dict[str, Any]] = {}
    with replacing(paths.features) as folder, repeatable_kernels():
        for name, seed in tqdm(runs, f"extract {paths.dataset}", unit="model", disable=None):
            stored = load_model(paths.weights(name, seed))
            features = extract_model(
                name, stored.model.to(device.torch_device), splits, info, options, device
            )
            if not all(np.isfinite(array).all() for array in features.arrays().values()):
                raise RotinvError(f"{paths.weights(name, seed)} gives features that are not finite")
            features.save(folder, name, seed)
            entry = entries.setdefault(name, _describe(stored, info, seeds[name]))
            entry["training"].append(json.loads(paths.training_record(name, seed).read_bytes()))

        _points(splits, info, options, any(entry["uses_labels"] for entry in entries.values())).save(folder)
        FeatureIndex(asdict(options), {"torch": str(torch.__version__)}, entries).save(folder)


def extract_model(
    name: str,
    model: Model,
    splits: dict[str, Split],
    info: DatasetInfo,
    options: ExtractionOptions,
    device: Device,
) -> Features:
    limits = {"train": options.train_images, options.split: options.scored_images}
    # Any of a user's images may be an outlier, so all are embedded.
    outputs = {
        part: angles.run(model, split.images[: None if is_own(info) else limits[part]], device)
        for part, split in splits.items()
        if len(split)
    }
    scored, predictions = outputs[options.split]
    features = Features(outputs["train"].features[: options.train_images], scored[: options.scored_images])
    if is_own(info):
        features.all_images = np.concatenate([outputs[part].features for part in SPLITS if part in outputs])

    labels = splits[options.split].labels[: options.scored_images]
    if options.by_angle:
        images = _turned_rows(splits, options)
        count = len(images)
        upright = Outputs(scored[:count], None if predictions is None else predictions[:count])
        angles.add_turned(features, name, model, images, upright, options, device)
        if name in options.by_batch_models and predictions is not None and batch_norms(model):
            features.by_batch = angles.predictions_by_batch(model, images, labels[:count], options, device)

    if isinstance(model, Autoencoder):
        codes = features.scored[~np.isin(labels, info.held_out)][: options.metric_codes]
        if len(codes):
            features.exact_metric = decoder.pullback_metrics(model, codes, True, device)
            features.approximate_metric = decoder.pullback_metrics(model, codes, False, device)
        classes = np.setdiff1d(labels, info.held_out).tolist()
        if name in options.interpolation_models and is_digits(info) and len(classes) > 1:
            features.interpolation_pairs, features.interpolations = decoder.interpolate(
                model, features.scored, labels, classes, options.interpolation_steps, device
            )
    return features


def _turned_rows(splits: dict[str, Split], options: ExtractionOptions) -> np.ndarray:
    return splits[options.split].images[: options.scored_images][: options.angle_images]


def _describe(stored: StoredModel, info: DatasetInfo, seeds: list[int]) -> dict[str, Any]:
    model = stored.model
    return {
        "kind": stored.kind,
        "options": asdict(model.options),
        "recipe": stored.recipe,
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "uses_labels": model.uses_labels,
        "saw_turned_images": model.turns_images or info.turn_degrees > 0,
        "seeds": list(seeds),
        "training": [],
        "has_batch_norm": bool(batch_norms(model)),
        "layer_widths": model.channels if isinstance(model, SwnGcn) else [],
    }


def _points(splits: dict[str, Split], info: DatasetInfo, options: ExtractionOptions, turn: bool) -> Points:
    if is_own(info):
        images = np.concatenate([splits[part].images[: options.points] for part in SPLITS])
        return Points(to_bytes(images[: options.points]))
    if not (turn and options.by_angle):
        return Points(to_bytes(splits[options.split].images[: options.scored_images][: options.points]))
    images = _turned_rows(splits, options)[: options.points]
    degrees = angles.random_angles(len(images), options.seed)
    return Points(to_bytes(angles.turn(images, degrees, options).numpy()), degrees.astype(np.float32))
