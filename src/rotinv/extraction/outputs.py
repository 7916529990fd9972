"""A model's features and, for a classifier, its predictions, from one forward pass."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rotinv.models.base import Model
from rotinv.models.classifier import Classifier


class Outputs(NamedTuple):
    features: np.ndarray
    predictions: np.ndarray | None


def represent(model: Model, images: Tensor) -> Tensor:
    """Each image's features, followed by a classifier's logits."""
    features = model.embed(images)
    if not isinstance(model, Classifier):
        return features
    return torch.cat([features, model.classify(features).float()], dim=1)


def split_outputs(model: Model, rows: Tensor) -> Outputs:
    """Takes apart what `represent` joined."""
    if not isinstance(model, Classifier):
        return Outputs(rows.numpy(), None)
    features, logits = rows.tensor_split([-model.shape.classes], dim=1)
    return Outputs(features.numpy(), logits.argmax(dim=1).numpy().astype(np.int32))
