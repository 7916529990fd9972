"""Turns raw images into the pose in which a quotient autoencoder's decoder draws them."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from rotinv.data.frames import Images, chunks, frame, ground, unframe
from rotinv.data.preprocessing import Preprocessing
from rotinv.errors import RotinvError
from rotinv.groups import Group, rotate
from rotinv.models.autoencoder import Autoencoder
from rotinv.models.reconstruction import closest_pose, refine_pose
from rotinv.training.device import Device
from rotinv.training.inference import map_images
from rotinv.training.weights import StoredModel

# Every turn but a quarter turn blurs, which pulls the best fit towards the quarter turns by several degrees.
# So poses are compared on images enlarged to at least this side, where that blur is small.
POSE_SIZE = 96
REFINE_STEPS = 6


class Alignment(NamedTuple):
    """Each image after a left-right flip, where `flipped`, and then an anticlockwise turn by `degrees`."""

    images: np.ndarray | list[np.ndarray]
    degrees: np.ndarray
    flipped: np.ndarray


def align_images(stored: StoredModel, images: Images, device: Device) -> Alignment:
    """`images` is read twice. An array gives an array, and a list gives a list."""
    model = stored.model
    if not (isinstance(model, Autoencoder) and model.options.quotient):
        raise RotinvError("only a quotient autoencoder, such as iqvae, qvae or qae, has a canonical pose")
    options, size = model.options, model.shape.size
    factor = math.ceil(POSE_SIZE / size)
    group = Group(factor * size, options.rotations, options.group).to(device.torch_device)
    window = model.enlarged_pose_window(factor)
    prepared = Preprocessing(**stored.preprocessing).apply(images)
    poses = map_images(partial(_find_poses, model, group, window), prepared, model, device).numpy()
    degrees, flipped = poses[:, 0].copy(), poses[:, 1] > 0
    turned: list[np.ndarray] = []
    for stack in chunks(images):
        rows = slice(len(turned), len(turned) + len(stack))
        turned.extend(_turn(stack, degrees[rows], flipped[rows]))
    if isinstance(images, np.ndarray) and images.dtype != object:
        return Alignment(np.array(turned, images.dtype).reshape(images.shape), degrees, flipped)
    return Alignment(turned, degrees, flipped)


def _find_poses(model: Autoencoder, group: Group, window: Tensor | None, images: Tensor) -> Tensor:
    """(N, 2): the angle and the flip that bring each image closest to its decoded self."""
    logits, loss = model.decode(model.embed(images)).logit(eps=1e-6), model.options.loss
    logits, images = (F.interpolate(x, group.grids.shape[1:3], mode="bilinear") for x in (logits, images))
    window = None if window is None else window.to(images.device)
    pose = closest_pose(logits, group.orbit(images), group, loss, window)
    pose = refine_pose(logits, images, pose, 360 / group.rotations, REFINE_STEPS, loss, window)
    return torch.stack([pose.degrees, pose.flipped.float()], dim=1)


def _turn(stack: np.ndarray, degrees: np.ndarray, flipped: np.ndarray) -> np.ndarray:
    """Keeps the shape and the type. What a turn uncovers takes the image's own background."""
    height, width = stack.shape[1:3]
    squares = frame(stack, max(height, width)).values
    squares = np.where(flipped[:, None, None, None], squares[..., ::-1], squares)
    background = ground(squares)[..., None, None]
    turned = rotate(torch.from_numpy(squares - background), torch.from_numpy(degrees)).numpy() + background
    values = unframe(turned, height, width).transpose(0, 2, 3, 1).reshape(stack.shape)
    if stack.dtype == bool:
        return values > 127.5
    # Rounding must not carry a value past its type's range.
    axes = tuple(range(1, stack.ndim))
    values = values.astype(np.float64).clip(stack.min(axes, keepdims=True), stack.max(axes, keepdims=True))
    return (values if stack.dtype.kind == "f" else values.round()).astype(stack.dtype)
