"""Out-of-distribution scores, after section G of the IQVAE supplement."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rotinv.errors import RotinvError

# No variance counts as less than this share of the largest. A pseudo-inverse would ignore the directions in
# which the training points never vary, which are the very directions that mark an outlier.
VARIANCE_FLOOR = 1e-10


class MahalanobisDetector(OutlierMixin, BaseEstimator):
    """Scores a point by its Mahalanobis distance to the nearest class mean, under one shared covariance.

    `contamination` is the share of the training points that `predict` calls outliers.

    Fitting sets `means_` (classes, D), `covariance_` (D, D; divided by the number of points), and `offset_`,
    the score below which a point is an outlier.
    """

    def __init__(self, contamination: float = 0.05) -> None:
        self.contamination = contamination

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fits on latents X and their classes y. Without y, all are of one class."""
        if not 0 < self.contamination <= 0.5:
            raise RotinvError(f"contamination must be in (0, 0.5], not {self.contamination!r}")
        if y is None:
            points = validate_data(self, X, dtype=np.float64)
            y = np.zeros(len(points))
        else:
            points, y = validate_data(self, X, y, dtype=np.float64)
        classes, members = np.unique(np.asarray(y), return_inverse=True)
        self.means_ = np.stack([points[members == index].mean(axis=0) for index in range(len(classes))])
        residuals = points - self.means_[members]
        self.covariance_ = residuals.T @ residuals / len(points)

        variances, axes = np.linalg.eigh(self.covariance_)
        floor = VARIANCE_FLOOR * (variances[-1] if variances[-1] > 0 else 1.0)
        self.whitening_ = axes / np.sqrt(np.maximum(variances, floor))
        self.offset_ = float(np.quantile(self._scores(points), self.contamination))
        return self

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Minus the distance to the nearest class mean: the lower, the more unusual."""
        check_is_fitted(self)
        return self._scores(validate_data(self, X, dtype=np.float64, reset=False))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """-1 for an outlier and 1 for the rest."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def fit_predict(self, X: ArrayLike, y: ArrayLike | None = None) -> np.ndarray:
        # The inherited method would drop y.
        return self.fit(X, y).predict(X)

    def _scores(self, points: np.ndarray) -> np.ndarray:
        return -cdist(points @ self.whitening_, self.means_ @ self.whitening_).min(axis=1)
