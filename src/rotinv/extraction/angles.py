"""Features and predictions of turned images."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from rotinv.extraction import batchnorm
from rotinv.extraction.options import ExtractionOptions
from rotinv.extraction.outputs import Outputs, represent, split_outputs
from rotinv.features import ANGLES, Features
from rotinv.groups import rotate
from rotinv.models.base import Model
from rotinv.training.device import Device
from rotinv.training.inference import map_images

TURN_CHUNK = 512


def random_angles(count: int, seed: int) -> np.ndarray:
    """One angle for each image, the same for every model and whatever the count."""
    return np.random.default_rng(seed).uniform(0, 360, count)


def turn(images: np.ndarray, degrees: float | np.ndarray, options: ExtractionOptions) -> Tensor:
    """Turned images in float16, as prepared images are."""
    angles = np.broadcast_to(degrees, len(images))
    turned = torch.empty(images.shape, dtype=torch.float16)
    for start in range(0, len(images), TURN_CHUNK):
        rows = slice(start, start + TURN_CHUNK)
        # One angle for all needs only one sampling grid.
        chunk_angles = degrees if isinstance(degrees, int | float) else torch.tensor(angles[rows])
        turned[rows] = rotate(torch.tensor(images[rows]).float(), chunk_angles, options.interpolation)
    return turned


def run(model: Model, images: np.ndarray | Tensor, device: Device) -> Outputs:
    """Outputs under the model's running statistics."""
    return split_outputs(model, map_images(partial(represent, model), images, model, device))


def run_batches(model: Model, images: Tensor, order: np.ndarray, size: int, device: Device) -> Outputs:
    """Outputs under the statistics of each batch."""
    clone = batchnorm.with_batch_statistics(model)
    return split_outputs(model, batchnorm.map_batches(partial(represent, clone), images, order, size, device))


def run_whole_set(model: Model, images: Tensor, device: Device) -> Outputs:
    """Outputs under the statistics of all the images."""
    if batchnorm.fits_one_batch(model, images, device):
        return run_batches(model, images, np.arange(len(images)), len(images), device)
    return run(batchnorm.with_set_statistics(model, images, device), images, device)


def add_turned(
    features: Features,
    name: str,
    model: Model,
    images: np.ndarray,
    upright: Outputs,
    options: ExtractionOptions,
    device: Device,
) -> None:
    """Adds the outputs at each angle and at random ones. `upright` holds those of `images` as they are."""
    shuffled = shuffled_order(len(images), options.seed)
    runners = {"running": lambda turned: run(model, turned, device)}
    if batchnorm.batch_norms(model):
        if options.batch_stats_models is None or name in options.batch_stats_models:
            runners["batch"] = lambda turned: run_batches(model, turned, shuffled, options.batch_size, device)
        if name in options.test_stats_models:
            runners["test"] = lambda turned: run_whole_set(model, turned, device)

    # An autoencoder's features are all kept, since the evaluation predicts from them.
    kept = None if upright.predictions is None else options.delta_images
    outputs: dict[str, list[Outputs]] = {statistics: [] for statistics in runners}
    # Later angles only permute the pixels of these, in a way that the model ignores.
    for degrees in (angle for angle in ANGLES if angle < model.exact_period):
        turned = turn(images, degrees, options) if degrees else torch.tensor(images)
        for statistics, runner in runners.items():
            output = upright if (degrees, statistics) == (0, "running") else runner(turned)
            outputs[statistics].append(Outputs(output.features[:kept].copy(), output.predictions))
    for statistics, by_angle in outputs.items():
        features.turned[statistics] = np.stack([output.features for output in by_angle])
        if predictions := [output.predictions for output in by_angle if output.predictions is not None]:
            features.predictions[statistics] = np.stack(predictions)

    turned = turn(images, random_angles(len(images), options.seed), options)
    features.random, features.random_predictions = run(model, turned, device)


def predictions_by_batch(
    model: Model, images: np.ndarray, labels: np.ndarray, options: ExtractionOptions, device: Device
) -> dict[str, np.ndarray]:
    """A classifier's upright predictions for each batch size, with batches shuffled and sorted by class."""
    orders = {
        "shuffled": shuffled_order(len(images), options.seed),
        "sorted": np.argsort(labels, kind="stable"),
    }
    upright, found = torch.tensor(images), {}
    for size in sorted({min(size, len(images)) for size in options.batch_sizes}):
        predictions = None
        for name, order in orders.items():
            # The order makes no difference to batches of one image or of all.
            if predictions is None or 1 < size < len(images):
                predictions = run_batches(model, upright, order, size, device).predictions
            assert predictions is not None
            found[f"{name}/{size}"] = predictions
    return found


def shuffled_order(count: int, seed: int) -> np.ndarray:
    return np.random.default_rng([seed, 1]).permutation(count)
