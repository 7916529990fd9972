"""The registry of models: the `kind` in params.yaml, and the class that it names."""

from importlib import import_module
from typing import TYPE_CHECKING

from rotinv.errors import RotinvError

if TYPE_CHECKING:
    from rotinv.models.base import Model

# Imported on use, so that a run loads no library that only another model needs.
KINDS = {
    "autoencoder": "autoencoder.Autoencoder",
    "swn_gcn": "swn_gcn.SwnGcn",
    "tigranet": "tigranet.TigraNet",
    "e2cnn": "e2cnn.E2Cnn",
    "cnn": "cnn.Cnn",
    "pca": "pca.Pca",
    "polar_fourier": "polar_fourier.PolarFourier",
    "dinov2": "dinov2.Dinov2",
}


def model_class(kind: str) -> "type[Model]":
    if kind not in KINDS:
        raise RotinvError(f"unknown kind of model {kind!r}; the kinds are {', '.join(KINDS)}")
    module, name = KINDS[kind].split(".")
    return getattr(import_module(f"{__name__}.{module}"), name)
