"""Real digits from the sample in the package, and short training runs on them."""

import gzip
from functools import cache
from pathlib import Path

import numpy as np

import rotinv
from rotinv.data.dataset import Split
from rotinv.models import model_class
from rotinv.models.base import Shape
from rotinv.training.device import Device, Hardware
from rotinv.training.loop import train
from rotinv.training.recipe import Recipe

SAMPLE = Path(rotinv.__file__).parent / "data" / "mnist_sample"
SHAPE = Shape(1, 32, 10)
IQVAE = {"variational": True, "quotient": True, "isometry_weight": 0.5, "rotations": 4, "activation": "relu"}
SWN = {"layers": (8, 8)}


@cache
def _sample():
    images, labels = (
        np.frombuffer(gzip.decompress((SAMPLE / name).read_bytes()), np.uint8, offset=offset)
        for name, offset in [("train-images-idx3-ubyte.gz", 16), ("train-labels-idx1-ubyte.gz", 8)]
    )
    return images.reshape(-1, 1, 28, 28), labels.astype(np.int64)


def digits(count, start=0):
    images, labels = (array[start : start + count] for array in _sample())
    padded = np.pad(images / 255, [(0, 0), (0, 0), (2, 2), (2, 2)]).astype(np.float16)
    return Split(padded, labels.copy(), np.arange(count).astype(str))


def fit(kind, options, *, seed=0, data=None, device="cpu", precision="float32", checkpoints=None, **recipe):
    recipe = Recipe(**{"steps": 6, "batch_size": 16, "optimizer": "muon", "validations": 2, **recipe})
    splits = (digits(40) if data is None else data), digits(16, start=5000)
    chosen = Device.choose(Hardware(device, precision))
    options = model_class(kind).Options(**options)
    return train(
        kind, options, SHAPE, recipe, *splits, seed, chosen, checkpoints=checkpoints, checkpoint_seconds=0
    )


def same_weights(first, second):
    pairs = zip(first.state_dict().values(), second.state_dict().values(), strict=True)
    return all(a.equal(b) for a, b in pairs)
