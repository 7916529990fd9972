"""What the classifiers of the SWN-GCN study share: their input, their loss and the cosine head."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rotinv.errors import RotinvError
from rotinv.groups import disc_mask
from rotinv.models.base import Model, Shape, Terms
from rotinv.models.batch import Batch
from rotinv.settings import Settings, bounded

#: The image size that the published networks and their options are stated for.
REFERENCE_SIZE = 32
SMALLEST_SIZE = 8


@dataclass(frozen=True)
class ClassifierOptions(Settings):
    #: In pixels of a 32×32 image, and in proportion at other sizes. From 22 on, nothing is masked.
    disc_radius: float = bounded(14.0, ge=4)
    #: In training, move each image by up to this many pixels along each axis.
    shift: int = bounded(0, ge=0, le=SMALLEST_SIZE)
    #: In training, flip half of the images left to right.
    mirror: bool = False


def check_channels(counts: tuple[int, ...]) -> None:
    if not all(1 <= count <= 4096 for count in counts):
        raise RotinvError(f"each of the layers must have 1 to 4096 channels, not {list(counts)}")


class Classifier(Model):
    """A subclass defines `features` and `head`."""

    uses_labels = True
    #: Taken off the true class's logit in training.
    margin = 0.0

    head: nn.Module
    mean: Tensor
    std: Tensor
    disc: Tensor

    def __init__(self, options: ClassifierOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        if shape.classes < 2:
            raise RotinvError(f"a classifier needs labels of at least two classes, not {shape.classes}")
        if shape.size < SMALLEST_SIZE:
            raise RotinvError(f"a classifier needs a size of at least {SMALLEST_SIZE}, not {shape.size}")
        self.register_buffer("mean", torch.zeros(shape.channels, 1, 1))
        self.register_buffer("std", torch.ones(shape.channels, 1, 1))
        radius = options.disc_radius * shape.size / REFERENCE_SIZE
        self.register_buffer("disc", disc_mask(shape.size, radius), persistent=False)

    def calibrate(self, images: Tensor) -> None:
        # In chunks, so that no wider copy of the whole data set is made.
        sums = images.new_zeros(2, self.shape.channels, dtype=torch.float64)
        for chunk in images.split(1024):
            pixels = chunk.double()
            sums += torch.stack([pixels.sum((0, 2, 3)), pixels.square().sum((0, 2, 3))])
        mean, square = sums / images[:, 0].numel()
        std = (square - mean**2).clamp(min=0).sqrt()
        self.mean.copy_(mean[:, None, None])
        self.std.copy_(torch.where(std > 1e-4, std, 1)[:, None, None])  # a constant channel is only shifted

    def standardise(self, images: Tensor) -> Tensor:
        """Zero mean and unit variance for each channel, then zero outside the disc."""
        return (images - self.mean) / self.std * self.disc

    def features(self, inputs: Tensor) -> Tensor:
        """The pooled features of standardised images, (N, D) in float32."""
        raise NotImplementedError

    def embed(self, images: Tensor) -> Tensor:
        # Convolutions keep their input's memory format, and are fastest with the channels last.
        return self.features(self.standardise(images).to(memory_format=torch.channels_last))

    def embed_batch(self, batch: Batch) -> Tensor:
        """The features that the loss is taken on. Unlike `embed`, they may be random."""
        return self.embed(batch.images)

    def classify(self, features: Tensor) -> Tensor:
        """Logits (N, classes). The heads are small, so they run in float32, where ties are rare."""
        with torch.autocast(features.device.type, enabled=False):
            return self.head(features.float())

    def forward(self, batch: Batch) -> Terms:
        if self.training and (self.options.shift or self.options.mirror):
            batch = replace(batch, images=jitter(batch, self.options.shift, self.options.mirror))
        logits = self.classify(self.embed_batch(batch))
        accuracy = (logits.argmax(dim=1) == batch.labels).float().mean()
        if self.training and self.margin:
            classes = torch.arange(self.shape.classes, device=logits.device)
            logits = logits - self.margin * (classes == batch.labels[:, None])
        return {"loss": F.cross_entropy(logits, batch.labels), "accuracy": accuracy}

    def hidden_weights(self) -> list[nn.Parameter]:
        """Every matrix or kernel but the first and the last, however narrow the network."""
        return [weight for weight in self.parameters() if weight.ndim >= 2][1:-1]


class CosineHead(nn.Module):
    """A hidden layer scaled to unit length, then a weight-normalised linear layer."""

    def __init__(self, features: int, classes: int, scale: float, hidden: int = 256) -> None:
        super().__init__()
        self.scale = scale
        self.hidden = nn.Linear(features, hidden)
        self.output = nn.Linear(hidden, classes)
        self.gain = nn.Parameter(self.output.weight.detach().norm(dim=1))

    def forward(self, features: Tensor) -> Tensor:
        cosines = F.linear(F.normalize(self.hidden(features).relu()), F.normalize(self.output.weight))
        return self.scale * self.gain * cosines + self.output.bias


def jitter(batch: Batch, shift: int, mirror: bool) -> Tensor:
    """The batch's images, each moved by whole pixels and perhaps flipped. Edge pixels fill the gaps."""
    images, size = batch.images, batch.images.shape[-1]
    offsets = (batch.uniform(2, 1) * (2 * shift + 1)).long() - shift
    rows, columns = (torch.arange(size, device=images.device) + offsets).clamp(0, size - 1).unbind(1)
    if mirror:
        columns = torch.where(batch.uniform(1) < 0.5, columns.flip(1), columns)
    images = images.gather(2, rows[:, None, :, None].expand_as(images))
    return images.gather(3, columns[:, None, None, :].expand_as(images))


def average_pixels(maps: Tensor) -> Tensor:
    """Global average pooling, in float32. Written so that the gradient too has its channels last."""
    return maps.permute(0, 2, 3, 1).flatten(1, 2).mean(dim=1, dtype=torch.float32)


def scaled(channels: tuple[int, ...], width: float) -> list[int]:
    """Each number of channels times `width`, and at least one."""
    return [max(1, round(count * width)) for count in channels]
