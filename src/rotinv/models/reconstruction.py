"""Reconstruction losses, and their minimum over a group."""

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


def reconstruction_loss(logits: Tensor, targets: Tensor, loss: LossName) -> Tensor:
    """Summed over the pixels of each image: (N,)."""
    if loss == "bce":
        return F.binary_cross_entropy_with_logits(logits, targets, reduction="none").flatten(1).sum(dim=1)
    return (logits.sigmoid() - targets).square().flatten(1).sum(dim=1)


@torch.no_grad()
def closest_pose(logits: Tensor, orbit: Tensor, group: Group, loss: LossName) -> Pose:
    """The view in each orbit (N, order, C, S, S) with the lowest loss.

    Only one product depends on the view x. For logits l, BCE is sum(softplus(l)) - <x, l>, and for the
    decoded image y the squared error is |y|² + |x|² - 2<x, y>.
    """
    views = orbit.flatten(2)
    with torch.autocast(logits.device.type, enabled=False):
        decoded = logits if loss == "bce" else 2 * logits.sigmoid()
        fit = torch.bmm(decoded.flatten(1)[:, None], views.mT)[:, 0]
        if loss == "squared_error":
            fit -= torch.linalg.vector_norm(views, dim=2).square()
    best = fit.argmax(dim=1)
    return Pose(
        orbit[torch.arange(len(best), device=best.device), best], group.degrees[best], group.flipped[best]
    )


@torch.no_grad()
def refine_pose(
    logits: Tensor, images: Tensor, pose: Pose, spacing: float, steps: int, loss: LossName
) -> Pose:
    """Descends on the continuous angle from `pose`, by steps that halve, and keeps the best angle seen."""
    logits = logits.detach()
    mirrored = torch.where(pose.flipped[:, None, None, None], images.flip(-1), images)
    best_degrees, best_loss = pose.degrees, reconstruction_loss(logits, pose.images, loss)
    degrees = pose.degrees
    for step in range(steps):
        with torch.enable_grad():
            degrees = degrees.detach().requires_grad_()
            total = reconstruction_loss(logits, rotate(mirrored, degrees), loss).sum()
            (slope,) = torch.autograd.grad(total, degrees)
        degrees = degrees - slope.sign() * spacing / 2 ** (step + 2)
        losses = reconstruction_loss(logits, rotate(mirrored, degrees), loss)
        best_degrees = torch.where(losses < best_loss, degrees, best_degrees)
        best_loss = torch.minimum(losses, best_loss)
    return Pose(rotate(mirrored, best_degrees), best_degrees % 360, pose.flipped)
