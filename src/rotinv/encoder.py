"""The models as a scikit-learn transformer."""

import warnings
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from rotinv.alignment import Alignment, align_images
from rotinv.data.dataset import Split
from rotinv.data.frames import Images
from rotinv.data.preprocessing import Preprocessing
from rotinv.embed import embed_images, latent_names, weight_file
from rotinv.encoder_arguments import ARGUMENTS_KEY, Arguments
from rotinv.errors import RotinvError
from rotinv.models.base import Shape
from rotinv.settings import validate
from rotinv.training.device import Device, Hardware
from rotinv.training.inference import map_images
from rotinv.training.loop import train
from rotinv.training.weights import StoredModel, load_model, save_model

# Enough to tell a collapsed posterior.
MONITORED_IMAGES = 128


class InvariantEncoder(TransformerMixin, BaseEstimator):
    """Learns, without labels, an embedding of images that does not change when they are turned.

    Images are an array (N, H, W) or (N, H, W, C), or a list of arrays (H, W) or (H, W, C), of integers or
    floats. An argument left at None takes the value that the pipeline uses for a user's images. A model
    ignores the arguments that do not apply to it.

    Parameters
    ----------
    model : An autoencoder (iqvae, iqvae_exact, qvae, qae, fmvae, crvae, beta_vae, vae, ae), or a reference
        that needs no training (pca, polar_fourier, dinov2).
    group : "rotation", or "rotoreflection" to ignore flips too.
    latent_dim : The length of an embedding.
    epochs : Passes over the images. None trains for a fixed number of steps, however many images there are.
    random_state : The seed, a RandomState to draw it from, or None for a new seed each time.
    beta : The weight of the KL term.
    size : The side, in pixels, that images are scaled to for the model.
    source : For dinov2, a name on the Hugging Face hub or a folder.
    device : "auto", "cpu" or "cuda".
    precision : "auto" for the device's fastest, "float32", "bfloat16" or "float16".
    verbose : Whether training shows a progress bar.

    Attributes
    ----------
    stored_ : The PyTorch model (`stored_.model`), and the scaling that was fitted on the training images.
    latent_dim_ : The length of an embedding.
    record_ : Losses and times of the training. A loaded encoder has none.
    """

    def __init__(
        self,
        model: str = "iqvae",
        group: str = "rotation",
        latent_dim: int | None = None,
        epochs: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        *,
        beta: float | None = None,
        size: int | None = None,
        source: str | PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "auto",
        verbose: bool = False,
    ) -> None:
        self.model = model
        self.group = group
        self.latent_dim = latent_dim
        self.epochs = epochs
        self.random_state = random_state
        self.beta = beta
        self.size = size
        self.source = source
        self.device = device
        self.precision = precision
        self.verbose = verbose

    def fit(self, X: Images, y: ArrayLike | None = None) -> Self:
        """Trains on the images. Labels are never read."""
        arguments, device = self._arguments(), self._choose_device()
        run, data = arguments.run(), arguments.data()
        preprocessing = Preprocessing.fit(_checked(X), data.size)
        images, shape = preprocessing.apply(X), Shape(preprocessing.channels, data.size)
        seed = arguments.random_state
        if seed is None:
            seed = int(np.random.default_rng().integers(2**32))
        held_out = data.validation_share if run.recipe.keep == "best" else 0.0
        splits, title = _split(images, held_out, seed), self.model if self.verbose else None
        model, record = train(run.kind, run.options, shape, run.recipe, *splits, seed, device, title=title)
        recipe = asdict(run.recipe) | {ARGUMENTS_KEY: asdict(arguments)}
        self.stored_ = StoredModel(model.cpu(), run.kind, asdict(preprocessing), recipe=recipe)
        self.latent_dim_, self.record_ = run.options.latent_dim, record
        for message in record.warnings:
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: Images) -> np.ndarray:
        """float32 (N, latent_dim_). No row depends on another image."""
        with self._on_device() as device:
            return embed_images(self.stored_, _checked(X), device)

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """Draws the image of each embedding, as float32 in the training images' shape and units."""
        with self._on_device() as device:
            model, codes = self.stored_.model, check_array(X, dtype=np.float32, order="C", copy=True)
            decode = getattr(model, "decode", None)
            if decode is None:
                raise RotinvError(f"a {self.stored_.kind} model has no decoder; the autoencoders and pca do")
            if codes.shape[1] != self.latent_dim_:
                raise RotinvError(f"embeddings must have {self.latent_dim_} columns, not {codes.shape[1]}")
            images = map_images(decode, codes, model, device).numpy()
        return Preprocessing(**self.stored_.preprocessing).restore(images)

    def align(self, X: Images) -> Alignment:
        """`images, degrees, flipped`: each image in its canonical pose, in its own shape and type."""
        with self._on_device() as device:
            return align_images(self.stored_, _checked(X), device)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(latent_names(self.latent_dim_), dtype=object)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes one safetensors file, which `load` and `rotinv embed` read."""
        check_is_fitted(self)
        save_model(Path(path), self.stored_)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Reads a file from `save` or from the pipeline, or a pipeline's model folder with one seed."""
        file = weight_file(Path(path))
        stored = load_model(file)
        encoder = cls(**asdict(Arguments.of(stored, file)))
        encoder.stored_ = stored
        # A classifier's options do not state the length of its features.
        encoder.latent_dim_ = getattr(stored.model.options, "latent_dim", 0)
        if not encoder.latent_dim_:
            encoder.latent_dim_ = embed_images(stored, [], Device.choose(Hardware("cpu"))).shape[1]
        return encoder

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _arguments(self) -> Arguments:
        values: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(Arguments)}
        if isinstance(self.random_state, np.random.RandomState):
            values["random_state"] = self.random_state.randint(2**31 - 1)
        return Arguments.check(values)

    def _choose_device(self) -> Device:
        return Device.choose(validate(Hardware, {"device": self.device, "precision": self.precision}))

    @contextmanager
    def _on_device(self) -> Iterator[Device]:
        """Between calls the model is on the CPU, so that a pickled encoder opens where there is no GPU."""
        check_is_fitted(self)
        try:
            yield self._choose_device()
        finally:
            self.stored_.model.cpu()


def _checked(images: Images) -> Images:
    """Refuses the layouts that would be misread with no error."""
    if not isinstance(images, Sized) or isinstance(images, str):
        raise RotinvError(f"images must be an array or a list of arrays, not {type(images).__name__}")
    shape = tuple(getattr(images, "shape", ()))
    if len(shape) == 4 and _has_channels_first(shape[1:]):
        raise RotinvError(f"shape {shape} has the channels first; pass np.moveaxis(images, 1, -1)")
    if len(shape) == 3 and shape[2] in (1, 3) and shape[1] > 4:
        raise RotinvError(f"shape {shape} is that of one image; pass image[None]")
    for image in images if len(shape) < 2 else ():
        if _has_channels_first(own := tuple(getattr(image, "shape", ()))):
            raise RotinvError(
                f"an image of shape {own} has the channels first; pass np.moveaxis(image, 0, -1)"
            )
        if getattr(image, "mode", None) in ("P", "PA"):
            raise RotinvError('a palette image holds indices, not colours; pass image.convert("RGB")')
    return images


def _has_channels_first(shape: tuple[int, ...]) -> bool:
    """Read the other way, it would be a strip of a few rows with more channels than rows."""
    return len(shape) == 3 and shape[0] < 8 and min(shape[1:]) > max(shape[0], 4)


def _split(images: np.ndarray, held_out: float, seed: int) -> tuple[Split, Split]:
    """Training and validation images. With none held out, some training images are watched instead."""
    order, count = np.random.default_rng(seed).permutation(len(images)), int(held_out * len(images))
    parts = (images[order[count:]] if count else images), images[order[: count or MONITORED_IMAGES]]
    training, validation = (Split(part, np.full(len(part), -1), np.full(len(part), "")) for part in parts)
    return training, validation
