"""Tiny prepared data sets with untrained models, for the tests of extraction and evaluation."""

import numpy as np
import torch

from rotinv.data.dataset import DatasetInfo, Split, save_info, save_split
from rotinv.extraction.batchnorm import batch_norms
from rotinv.layout import DatasetPaths
from rotinv.models import model_class
from rotinv.models.base import Shape
from rotinv.training.device import Device, Hardware
from rotinv.training.record import TrainingRecord
from rotinv.training.weights import StoredModel, build_model, save_model

SIZE = 16
HARDWARE = Hardware(device="cpu", precision="float32")
DEVICE = Device(torch.device("cpu"), "float32")
MODELS = {
    "vae": ("autoencoder", {"variational": True, "latent_dim": 3}),
    "qvae": ("autoencoder", {"variational": True, "quotient": True, "rotations": 4, "latent_dim": 3}),
    "swn_gcn": ("swn_gcn", {"layers": (4, 8)}),
    "swn_no_bn": ("swn_gcn", {"layers": (4, 8), "batch_norm": False}),
    "cnn": ("cnn", {"width": 0.05}),
    "orbit_cnn": ("cnn", {"width": 0.05, "orbit": True, "rotations": 6, "coset_size": 2}),
    "e2cnn_aligned": ("e2cnn", {"width": 0.03, "aligned": True}),
}


def tiny_model(name, classes=3, seed=0):
    kind, options = MODELS[name]
    model = build_model(kind, model_class(kind).Options(**options), Shape(1, SIZE, classes), seed).eval()
    for layer in batch_norms(model):
        # Untrained, a narrow network is often dead after its first ReLU.
        layer.bias.data.fill_(0.5)
    return model


def discs(labels, seed=0):
    """Noisy discs whose brightness gives their class, at any angle."""
    axis = np.arange(SIZE) - (SIZE - 1) / 2
    disc = np.hypot(axis[:, None], axis) < 6
    levels = (np.asarray(labels) + 1.5) / (max(labels, default=0) + 2)
    noise = np.random.default_rng(seed).uniform(0, 0.03, (len(labels), 1, SIZE, SIZE))
    return ((levels[:, None, None, None] * 0.9 + noise) * disc).astype(np.float16)


def write_study(labels, classes, models, seeds=(0,), edit=None, **info):
    """Writes into the current folder. `labels` has a list for each part, and `edit` may change the images."""
    paths = DatasetPaths("test", "discs")
    paths.prepared.mkdir(parents=True)
    images, start = discs([label for part in labels.values() for label in part]), 0
    if edit:
        edit(images)
    for part, values in labels.items():
        names = np.array([f"{part}/{row}.png" for row in range(len(values))], dtype=str)
        rows = images[start : start + len(values)]
        save_split(paths.prepared, part, Split(rows, np.array(values, dtype=np.int64), names))
        start += len(values)
    fields = {
        "source": "mnist",
        "title": "Discs",
        "credit": "",
        "classes": classes,
        "held_out": [],
        "highlighted": [],
        "channels": 1,
        "size": SIZE,
        "turn_degrees": 0.0,
        "counts": {part: len(values) for part, values in labels.items()},
        "source_count": len(images),
        "source_hash": "",
        "split_method": "",
        "notes": [],
        "redistributable": True,
        "preprocessing": {},
    }
    save_info(paths.prepared, DatasetInfo(**fields | info))
    for name in models:
        paths.model(name).mkdir(parents=True)
        for seed in seeds:
            model = tiny_model(name, len(classes), seed)
            save_model(paths.weights(name, seed), StoredModel(model, MODELS[name][0], {}, classes))
            TrainingRecord("cpu", "float32").save(paths.training_record(name, seed))
    return paths
