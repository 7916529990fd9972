import numpy as np
import pytest
from sklearn.covariance import EmpiricalCovariance
from sklearn.utils.estimator_checks import parametrize_with_checks

from rotinv.errors import RotinvError
from rotinv.evaluation.mahalanobis import MahalanobisDetector


def test_a_hand_worked_case():
    # Means (0, 0) and (10, 0). The shared covariance is diag(4, 1).
    corners = np.array([[2, 1], [2, -1], [-2, 1], [-2, -1]])
    detector = MahalanobisDetector().fit(np.vstack([corners, corners + np.array([10, 0])]), list("aaaabbbb"))
    np.testing.assert_allclose(detector.covariance_, [[4, 0], [0, 1]])
    np.testing.assert_allclose(detector.score_samples([[0, 0], [4, 0], [16, 4]]), [0, -2, -5], atol=1e-12)


def test_without_labels_it_is_the_empirical_covariance():
    points = np.random.default_rng(0).normal(size=(50, 4)) @ np.random.default_rng(1).normal(size=(4, 4))
    expected = -np.sqrt(EmpiricalCovariance().fit(points).mahalanobis(points + 1))
    np.testing.assert_allclose(MahalanobisDetector().fit(points).score_samples(points + 1), expected)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_point_off_a_singular_subspace_is_an_outlier(scale):
    line = scale * np.array([[-1, -1], [1, 1]])
    on, off = MahalanobisDetector().fit(line).score_samples(scale * np.array([[3, 3], [0.01, -0.01]]))
    assert on == pytest.approx(-3)
    assert -np.inf < off < -100


def test_constant_points_give_finite_scores():
    same, other = MahalanobisDetector().fit(np.ones((5, 3))).score_samples([[1, 1, 1], [1, 1, 1.1]])
    assert same == 0
    assert -np.inf < other < -100


def test_contamination_is_the_share_called_outliers():
    points, labels = np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) % 2
    points[:, 0] += 50 * labels
    points[0] = 25, 0  # between the classes, so unusual only if they are known
    predictions = MahalanobisDetector(contamination=0.1).fit_predict(points, labels)
    assert (predictions == -1).sum() == 20 and predictions[0] == -1
    with pytest.raises(RotinvError, match="contamination"):
        MahalanobisDetector(contamination=0.9).fit(points)


@parametrize_with_checks([MahalanobisDetector()])
def test_estimator_checks(estimator, check):
    check(estimator)
