"""How predictions and features change when an image is turned."""

import numpy as np


def mean_or_none(values: np.ndarray) -> float | None:
    return float(values.mean()) if values.size else None


def merge_six_and_nine(digits: np.ndarray) -> np.ndarray:
    return np.where(digits == 9, 6, digits)


def cprr(correct_before: np.ndarray, correct_after: np.ndarray) -> float | None:
    """Of the images classified correctly before a turn, the share still correct. None if there were none."""
    return mean_or_none(correct_after[correct_before])


def delta_l2(upright: np.ndarray, turned: np.ndarray) -> float | None:
    """The mean of ‖z − z_θ‖ / ‖z‖ over the images whose z is not zero."""
    upright = upright.astype(np.float64)
    lengths = np.linalg.norm(upright, axis=1)
    moves = np.linalg.norm(upright - turned, axis=1)
    return mean_or_none(moves[lengths > 0] / lengths[lengths > 0])


def delta_cos(upright: np.ndarray, turned: np.ndarray) -> float | None:
    """The mean of |cos(z, z_θ)| over the images where neither is zero."""
    upright, turned = upright.astype(np.float64), turned.astype(np.float64)
    lengths = np.linalg.norm(upright, axis=1) * np.linalg.norm(turned, axis=1)
    products = np.abs((upright * turned).sum(axis=1))
    return mean_or_none(np.minimum(products[lengths > 0] / lengths[lengths > 0], 1))
