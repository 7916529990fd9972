"""Small classifiers and batches for the tests."""

import torch

from rotinv.models import model_class
from rotinv.models.base import Shape
from rotinv.models.batch import Batch

SHAPE = Shape(channels=1, size=16, classes=4)


def build(kind, shape=SHAPE, seed=0, **options):
    torch.manual_seed(seed)
    model_type = model_class(kind)
    return model_type(model_type.Options(**options), shape)


def random_batch(shape=SHAPE, count=8, seed=0):
    generator = torch.Generator().manual_seed(seed)
    # Coarse blocks under the noise, so that images differ after pooling too.
    blocks = torch.rand(count, shape.channels, 4, 4, generator=generator)
    noise = torch.rand(count, shape.channels, shape.size, shape.size, generator=generator)
    images = torch.nn.functional.interpolate(blocks, shape.size) * noise
    return Batch(images, torch.arange(count) % shape.classes, generator)


def train_briefly(model, optimizer=None, steps=3):
    """Returns the model in eval mode."""
    optimizer = optimizer or torch.optim.Adam(model.parameters(), 1e-2)
    batch = random_batch(model.shape)
    model.train().calibrate(batch.images.half())
    for _ in range(steps):
        optimizer.zero_grad()
        model(batch)["loss"].backward()
        optimizer.step()
    return model.eval()


def relative_error(actual, expected):
    return ((actual - expected).norm() / expected.norm()).item()


@torch.no_grad()
def feature_change(model, transform, images=None):
    """How far `transform` moves the features, relative to how far apart different images' features are."""
    images = random_batch(model.shape, seed=1).images if images is None else images
    features = model.embed(images)
    return ((model.embed(transform(images)) - features).norm() / (features - features.mean(0)).norm()).item()


def quarter_turn(images):
    return images.rot90(1, (2, 3))


def flip(images):
    return images.flip(3)
