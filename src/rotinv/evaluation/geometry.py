"""Measures of a decoder's pull-back metric G = JᵀJ, given at some codes as (codes, n, n)."""

import numpy as np
from sklearn.metrics import r2_score


def distortion(metrics: np.ndarray) -> float | None:
    """The mean of ‖G/c − I‖² / n, where c is the mean of tr(G) / n. None for a constant decoder."""
    metrics = metrics.astype(np.float64)
    size = metrics.shape[-1]
    scale = np.trace(metrics, axis1=1, axis2=2).mean() / size
    if scale == 0:
        return None
    return float(((metrics / scale - np.eye(size)) ** 2).sum(axis=(1, 2)).mean() / size)


def jacobian_r2(exact: np.ndarray, approximate: np.ndarray) -> float | None:
    """R² of the approximate metrics as (codes, n²). None if the exact ones do not vary."""
    exact, approximate = (metrics.reshape(len(metrics), -1).astype(float) for metrics in (exact, approximate))
    if (exact == exact[0]).all():
        return None
    return float(r2_score(exact, approximate))
