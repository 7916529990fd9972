"""Reconstruction losses, and their minimum over a group."""

from functools import partial
from typing import Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from rotinv.groups import Group, rotate

LossName = Literal["bce", "squared_error"]


class Pose(NamedTuple):
    """Images after a left-right flip, where `flipped`, and then an anticlockwise turn."""

    images: Tensor
    degrees: Tensor
    flipped: Tensor


def reconstruction_loss(
    logits: Tensor, targets: Tensor, loss: LossName, window: Tensor | None = None
) -> Tensor:
    """Summed over the pixels of each image, or over those in the (S, S) mask `window`: (N,)."""
    if loss == "bce":
        errors = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    else:
        errors = (logits.sigmoid() - targets).square()
    return _within(window, errors).flatten(1).sum(dim=1)


def _within(window: Tensor | None, values: Tensor) -> Tensor:
    return values if window is None else values * window


@torch.no_grad()
def closest_pose(
    logits: Tensor, orbit: Tensor, group: Group, loss: LossName, window: Tensor | None = None
) -> Pose:
    """The view in each orbit (N, order, C, S, S) with the lowest loss in the window.

    Only one product depends on the view x. For logits l, BCE is sum(softplus(l)) - <x, l>, and for the
    decoded image y the squared error is |y|² + |x|² - 2<x, y>.
    """
    with torch.autocast(logits.device.type, enabled=False):
        decoded = _within(window, logits if loss == "bce" else 2 * logits.sigmoid())
        fit = torch.bmm(decoded.flatten(1)[:, None], orbit.flatten(2).mT)[:, 0]
        if loss == "squared_error":
            fit -= torch.linalg.vector_norm(_within(window, orbit), dim=(2, 3, 4)).square()
    best = fit.argmax(dim=1)
    return Pose(
        orbit[torch.arange(len(best), device=best.device), best], group.degrees[best], group.flipped[best]
    )


@torch.no_grad()
def refine_pose(
    logits: Tensor,
    images: Tensor,
    pose: Pose,
    spacing: float,
    steps: int,
    loss: LossName,
    window: Tensor | None = None,
) -> Pose:
    """Descends on the continuous angle from `pose`, by steps that halve, and keeps the best angle seen."""
    loss_of = partial(reconstruction_loss, logits.detach(), loss=loss, window=window)
    mirrored = torch.where(pose.flipped[:, None, None, None], images.flip(-1), images)
    best_degrees, best_loss = pose.degrees, loss_of(pose.images)
    degrees = pose.degrees
    for step in range(steps):
        with torch.enable_grad():
            degrees = degrees.detach().requires_grad_()
            total = loss_of(rotate(mirrored, degrees)).sum()
            (slope,) = torch.autograd.grad(total, degrees)
        degrees = degrees - slope.sign() * spacing / 2 ** (step + 2)
        losses = loss_of(rotate(mirrored, degrees))
        best_degrees = torch.where(losses < best_loss, degrees, best_degrees)
        best_loss = torch.minimum(losses, best_loss)
    return Pose(rotate(mirrored, best_degrees), best_degrees % 360, pose.flipped)
