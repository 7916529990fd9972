"""From raw arrays to what a model sees, and back. Every weight file stores one of these."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from rotinv.data.frames import Depth, Frames, Images, chunks, frame, ground, unframe
from rotinv.errors import RotinvError

_LUMINANCE = (0.299, 0.587, 0.114)
_SENSOR_WHITES = (255, 1023, 4095, 16383, 65535)
_STRAY_PIXELS = 4
_LIGHT = 0.7
#: Floats up to this count as 0 to 1. Filters overshoot a little.
_UNIT_PEAK = 1.5


@dataclass(frozen=True)
class Preprocessing:
    """An image is framed, divided by the white of its depth, stretched from low..high to 0..1, and masked."""

    size: int
    channels: int
    #: Black pixels added on each side of an image that is not already size × size.
    margin: int = 0
    #: White for integers wider than 8 bits, and for floats. 0 if training saw no such image.
    integer_white: float = 0.0
    float_white: float = 0.0
    low: float = 0.0
    high: float = 1.0
    #: Makes a light ground dark, as rotation and the mask fill with zeros.
    invert: bool = False
    #: Keeps the inscribed disc only.
    disc: bool = False
    #: The commonest shape of a training image, which `restore` returns to.
    raw_shape: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "raw_shape", tuple(self.raw_shape))  # JSON gives a list

    @classmethod
    def fit(cls, images: Images, size: int, disc: bool = True) -> "Preprocessing":
        """Learns the channels, the range of values and the ground from training images."""
        return cls.fit_frames((frame(stack, size) for stack in chunks(images)), size, disc)

    @classmethod
    def fit_frames(cls, batches: Iterable[Frames], size: int, disc: bool = True) -> "Preprocessing":
        summaries, shapes, channels = [], Counter[tuple[int, ...]](), set()
        for frames in batches:
            summaries.append(_summarise(frames))
            shapes[frames.raw_shape] += len(frames.values)
            channels.add(frames.values.shape[1])
        if not summaries:
            raise RotinvError("there are no images to fit on")
        if len(channels - {1}) > 1:
            raise RotinvError(f"the images have different numbers of channels: {sorted(channels)}")
        depths, peaks, *levels = np.concatenate(summaries, axis=1)
        integers, floats = peaks[depths == Depth.INTEGER], peaks[depths == Depth.FLOAT]
        fitted = cls(
            size,
            max(channels),
            integer_white=_sensor_white(integers.max()) if len(integers) else 0.0,
            float_white=_float_white(floats.max(), len(floats) == len(peaks)) if len(floats) else 0.0,
            disc=disc,
            raw_shape=shapes.most_common(1)[0][0],
        )
        darkest, dark, bright, brightest, grounds, means = levels / fitted._whites(depths, peaks)
        # A few dead or hot pixels may widen the range, but not so far that all else turns flat.
        slack = (bright.max() - dark.min()) or np.inf
        low, high = max(darkest.min(), dark.min() - slack), min(brightest.max(), bright.max() + slack)
        if high <= low:
            raise RotinvError("the training images are blank: all their pixels have one value")
        light_ground = np.median(grounds) > low + _LIGHT * (high - low) and np.median(grounds - means) > 0
        return replace(fitted, low=float(low), high=float(high), invert=bool(light_ground))

    def apply(self, images: Images) -> np.ndarray:
        """float16 (N, channels, size, size) in [0, 1]. No image's result depends on another image."""
        done = [np.empty((0, self.channels, self.size, self.size), np.float16)]
        for stack in chunks(images):
            done.append(self.apply_frames(frame(stack, self._inner_size(stack.shape[1:]))))
        return np.concatenate(done)

    def apply_frames(self, frames: Frames) -> np.ndarray:
        whites = self._whites(frames.depths, frames.peaks)[:, None, None, None]
        offsets, spans = (np.float32(whites * level) for level in (self.low, self.high - self.low))
        values = ((self._match_channels(frames.values) - offsets) / spans).clip(0, 1)
        if self.invert:
            values = 1 - values
        result = np.zeros((len(values), self.channels, self.size, self.size), np.float16)
        inner = self._inner(values.shape[-1])
        result[..., inner, inner] = values
        if self.disc:
            result[..., outside_disc(self.size)] = 0
        return result

    def restore(self, images: np.ndarray, raw_shape: tuple[int, ...] | None = None) -> np.ndarray:
        """From (N, channels, size, size) back to the training images' units and shape, as float32."""
        shape = raw_shape or self.raw_shape or (self.size, self.size, self.channels)
        inner = self._inner(self._inner_size(shape))
        values = unframe(np.asarray(images, np.float32)[..., inner, inner], *shape[:2])
        if self.invert:
            values = 1 - values
        values = (self.low + values * (self.high - self.low)) * self._training_white
        return values[:, 0] if len(shape) == 2 and self.channels == 1 else values.transpose(0, 2, 3, 1)

    @property
    def _training_white(self) -> float:
        return self.integer_white or self.float_white or 255.0

    def _inner_size(self, raw_shape: tuple[int, ...]) -> int:
        return self.size if raw_shape[:2] == (self.size, self.size) else self.size - 2 * self.margin

    def _inner(self, inner_size: int) -> slice:
        return slice((self.size - inner_size) // 2, (self.size + inner_size) // 2)

    def _whites(self, depths: np.ndarray, peaks: np.ndarray) -> np.ndarray:
        whites = np.array([255.0, self.integer_white, self.float_white])[depths.astype(int)]
        for row in np.flatnonzero(whites == 0):
            whites[row] = self._unseen_white(depths[row], peaks[row])
        return whites

    def _unseen_white(self, depth: int, peak: float) -> float:
        """For a depth that training did not see, the image's own values must tell its units."""
        # Wafer maps hold 0, 1 and 2, so a float 1 may be a count. The reading nearer the training range wins.
        if depth == Depth.FLOAT and peak <= min(_UNIT_PEAK, self.high * self._training_white**0.5):
            return 1.0
        return self._training_white if peak <= 2 * self._training_white else _sensor_white(peak)

    def _match_channels(self, values: np.ndarray) -> np.ndarray:
        """One grey channel is left to broadcast."""
        if values.shape[1] in (1, self.channels):
            return values
        if (values.shape[1], self.channels) == (3, 1):
            red, green, blue = (weight * values[:, [index]] for index, weight in enumerate(_LUMINANCE))
            return red + green + blue
        raise RotinvError(f"an image has {values.shape[1]} channels, but the model takes {self.channels}")


def outside_disc(size: int) -> np.ndarray:
    """The complement of `groups.disc_mask`, without torch."""
    axis = np.arange(size) - (size - 1) / 2
    return axis[:, None] ** 2 + axis**2 > (size / 2) ** 2


def _sensor_white(peak: float) -> float:
    return float(next((white for white in _SENSOR_WHITES if peak <= white), peak))


def _float_white(peak: float, only_floats: bool) -> float:
    """Floats past 1 are mostly a sensor's counts, and must match the same counts stored as integers."""
    return _sensor_white(peak) if only_floats and peak > _UNIT_PEAK else max(1.0, float(peak))


def _summarise(frames: Frames) -> np.ndarray:
    """A column for each image: depth, peak, four ranked values from darkest to brightest, ground, mean."""
    pixels = np.sort(frames.values.reshape(len(frames.values), -1))
    stray = min(_STRAY_PIXELS * frames.values.shape[1], (pixels.shape[1] - 1) // 2)
    ranked = pixels[:, [0, stray, -1 - stray, -1]].T
    grounds = ground(frames.values).mean(axis=1)
    return np.array([frames.depths, frames.peaks, *ranked, grounds, pixels.mean(axis=1)], np.float64)
