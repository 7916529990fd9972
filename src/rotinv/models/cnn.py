"""A plain CNN: as it is, trained on turned images, or pooled over each image's orbit."""

from dataclasses import dataclass

from torch import Tensor, nn

from rotinv.errors import RotinvError
from rotinv.groups import Group, Pooling, pool, rotate
from rotinv.models.base import Shape
from rotinv.models.batch import Batch
from rotinv.models.classifier import Classifier, ClassifierOptions, average_pixels, check_channels, scaled
from rotinv.models.convolution import Conv2d
from rotinv.settings import bounded


@dataclass(frozen=True)
class CnnOptions(ClassifierOptions):
    #: The output channels and the stride of each layer.
    channels: tuple[int, ...] = bounded((64, 128, 128, 256, 256), min_length=1, max_length=64)
    strides: tuple[int, ...] = (2, 2, 1, 2, 1)
    #: Multiplies the channels of every layer.
    width: float = bounded(1.0, gt=0, le=8)
    #: Train on images turned by random angles.
    augment: bool = False
    #: Pool the features over each image's orbit. The options below apply only then.
    orbit: bool = False
    rotations: int = bounded(16, ge=1, le=360)
    #: Training pools over a random coset with this many of the rotations.
    coset_size: int = bounded(4, ge=1)
    pooling: Pooling = "mean"

    def __post_init__(self) -> None:
        check_channels(self.channels)
        if len(self.strides) != len(self.channels) or not set(self.strides) <= {1, 2}:
            raise RotinvError(f"give a stride of 1 or 2 for each of the channels, not {list(self.strides)}")
        if self.orbit and self.rotations % self.coset_size:
            raise RotinvError(f"coset_size {self.coset_size} must divide rotations {self.rotations}")


class Cnn(Classifier):
    Options = CnnOptions

    def __init__(self, options: CnnOptions, shape: Shape) -> None:
        super().__init__(options, shape)
        self.group = Group(shape.size, options.rotations) if options.orbit else None
        self.layers = nn.Sequential()
        inputs = shape.channels
        for index, outputs in enumerate(scaled(options.channels, options.width)):
            kernel, stride = 3 if index else 5, options.strides[index]
            self.layers.append(Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False))
            self.layers.extend([nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)])
            inputs = outputs
        self.head = nn.Linear(inputs, shape.classes)

    def features(self, inputs: Tensor) -> Tensor:
        return average_pixels(self.layers(inputs))

    def embed(self, images: Tensor) -> Tensor:
        return super().embed(images) if self.group is None else self._pool(self.group.orbit(images))

    def embed_batch(self, batch: Batch) -> Tensor:
        images = rotate(batch.images, 360 * batch.uniform()) if self.options.augment else batch.images
        if self.group is None:
            return self.embed(images)
        return self._pool(self.group.act(images, self.group.coset(batch.uniform(), self.options.coset_size)))

    def _pool(self, views: Tensor) -> Tensor:
        features = super().embed(views.flatten(0, 1))
        return pool(features.unflatten(0, views.shape[:2]), self.options.pooling)

    @property
    def turns_images(self) -> bool:
        return self.options.augment or self.views > 1

    @property
    def exact_period(self) -> int:
        return 360 if self.group is None else self.group.exact_period

    @property
    def views(self) -> int:
        return 1 if self.group is None else self.group.order
