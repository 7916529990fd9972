"""Small images with a clear orientation, and model files, for the tests of the Python interface."""

from dataclasses import asdict

import numpy as np

from rotinv.data.preprocessing import Preprocessing
from rotinv.models import model_class
from rotinv.models.base import Shape
from rotinv.training.weights import StoredModel, build_model, save_model

# The x, y and radius of each spot. Neither pattern has a symmetry.
PATTERNS = [
    [(0.45, 0.0, 0.25), (-0.1, 0.45, 0.15), (-0.4, -0.1, 0.1)],
    [(0.0, 0.0, 0.35), (0.55, 0.0, 0.15), (0.3, 0.5, 0.1)],
]


def draw(labels, degrees, height=16, width=None):
    """float32 (N, height, width) in [0, 1], each turned anticlockwise by formula, with no resampling."""
    width = width or height
    half = max(height, width) / 2
    x, y = (np.arange(width) - (width - 1) / 2) / half, ((height - 1) / 2 - np.arange(height)[:, None]) / half
    images = np.zeros((len(labels), height, width), np.float32)
    for image, label, angle in zip(images, labels, np.radians(degrees), strict=True):
        for spot_x, spot_y, radius in PATTERNS[label]:
            centre = complex(spot_x, spot_y) * np.exp(1j * angle)
            image += np.exp(-((x - centre.real) ** 2 + (y - centre.imag) ** 2) / radius**2)
    return images.clip(0, 1)


def pictures(count, height=16, width=None, seed=0):
    """uint8 images at random angles, and their labels."""
    labels, degrees = np.arange(count) % 2, np.random.default_rng(seed).uniform(0, 360, count)
    return (draw(labels, degrees, height, width) * 255).round().astype(np.uint8), labels


def save_untrained(path, kind="autoencoder", options=None, channels=1, size=16):
    """A file as the pipeline writes it."""
    model = build_model(kind, options or model_class(kind).Options(), Shape(channels, size, 2), seed=0)
    save_model(path, StoredModel(model, kind, asdict(Preprocessing(size, channels, disc=True)), ["a", "b"]))
    return path
