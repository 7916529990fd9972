"""scikit-learn's RBF support vector machine, with its predictions worked out as matrix products."""

import numpy as np
from sklearn.svm import SVC

# Small enough for the kernel matrix to stay in the processor's cache.
KERNEL_ENTRIES = 2**18


class RbfSvm:
    """`SVC.predict` takes one kernel value at a time, which over thirteen angles costs more than the fit."""

    def __init__(self, points: np.ndarray, labels: np.ndarray, c: float) -> None:
        # scikit-learn's gamma="scale".
        spread = float(points.var(dtype=np.float64))
        self.gamma = 1 / (points.shape[1] * spread) if spread > 0 else 1.0
        self.svc = SVC(C=c, gamma=self.gamma).fit(points, labels)

    def predict(self, points: np.ndarray) -> np.ndarray:
        svc, classes = self.svc, len(self.svc.classes_)
        centre = svc.support_vectors_.mean(axis=0)
        support, points = svc.support_vectors_ - centre, points - centre
        # With two more columns, one product gives −γ‖x − s‖².
        right = self.gamma * np.vstack([2 * support.T, -(support**2).sum(axis=1), -np.ones(len(support))])
        left = np.column_stack([points, np.ones(len(points)), (points**2).sum(axis=1)])
        ends = np.cumsum(svc.n_support_)
        blocks = [slice(end - count, end) for end, count in zip(ends, svc.n_support_, strict=True)]
        first, second = np.triu_indices(classes, 1)

        winners = np.empty(len(points), dtype=np.int64)
        rows = max(16, KERNEL_ENTRIES // max(len(support), classes**2))
        for start in range(0, len(points), rows):
            kernel = left[start : start + rows] @ right
            np.exp(kernel, out=kernel)
            # sums[:, i, j]: what class i's support vectors add to its contest with the j-th other class.
            sums = np.stack([kernel[:, block] @ svc.dual_coef_[:, block].T for block in blocks], axis=1)
            margins = sums[:, first, second - 1] + sums[:, second, first] + svc.intercept_
            # For two classes scikit-learn reverses libsvm's sign.
            first_wins = margins < 0 if classes == 2 else margins > 0
            wins = np.zeros((len(kernel), classes, classes), dtype=bool)
            wins[:, first, second], wins[:, second, first] = first_wins, ~first_wins
            winners[start : start + rows] = wins.sum(axis=2).argmax(axis=1)
        return svc.classes_[winners]
