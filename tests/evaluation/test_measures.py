import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.svm import SVC

from rotinv.evaluation import latent_scores
from rotinv.evaluation.angle_scores import Measurements, add_accuracies
from rotinv.evaluation.geometry import distortion, jacobian_r2
from rotinv.evaluation.invariance import cprr, delta_cos, delta_l2
from rotinv.evaluation.latent_scores import Labelled, Projection
from rotinv.evaluation.options import EvaluationOptions
from rotinv.evaluation.svm import RbfSvm
from rotinv.features import Features


def test_cprr_by_hand():
    before, after = np.array([1, 1, 1, 1, 0], bool), np.array([1, 0, 0, 0, 1], bool)
    assert (cprr(before, after), cprr(after, before)) == (1 / 4, 1 / 2)


def test_cprr_is_undefined_when_nothing_was_correct():
    assert cprr(np.zeros(3, bool), np.ones(3, bool)) is None
    assert cprr(np.ones(3, bool), np.zeros(3, bool)) == 0


def test_accuracies_by_hand():
    labels, known = np.array([6, 9, 1, 2, 7]), np.array([1, 1, 1, 1, 0], bool)
    at_0_30_60 = np.array([[6, 9, 1, 0, 7], [9, 6, 1, 2, 7], [0, 0, 0, 0, 7]])
    features = Features(None, None, random_predictions=np.array([6, 6, 1, 0, 7]))
    features.predictions["running"] = at_0_30_60
    measured = Measurements()
    add_accuracies(measured, features, labels, known, digits=True)
    assert measured.by_angle == {"accuracy": [3 / 4, 1 / 2, 0] * 4, "accuracy_69": [3 / 4, 1, 0] * 4}
    assert measured.cprr["cprr"][1][:4] == [1 / 2, 1, 0, 1 / 2]
    assert measured.cprr["cprr"][2] == [None] * 12
    assert measured.scores == pytest.approx(
        {
            "accuracy": 5 / 12,
            "accuracy_69": 7 / 12,
            "cprr_0_30": 1 / 3,
            "cprr_0_60": 0,
            "cprr_30_60": 0,
            "accuracy_upright": 3 / 4,
            "accuracy_random": 1 / 2,
            "accuracy_69_random": 3 / 4,
            "cprr_0_random": 2 / 3,
        }
    )


def test_deltas_by_hand():
    upright, turned = np.array([[3, 4], [1, 0], [0, 0]]), np.array([[-3, -4], [1, 1], [1, 1]])
    assert delta_l2(upright, turned) == pytest.approx((2 + 1) / 2)
    assert delta_cos(upright, turned) == pytest.approx((1 + 0.5**0.5) / 2)
    assert delta_l2(0 * upright, turned) is None and delta_cos(upright, 0 * turned) is None


def test_distortion_by_hand():
    assert distortion(np.stack([7 * np.eye(3)] * 2)) == 0
    assert distortion(np.diag([1.0, 3.0])[None]) == pytest.approx(1 / 4)
    assert distortion(np.stack([np.eye(2), 3 * np.eye(2)])) == pytest.approx(1 / 4)
    assert distortion(np.zeros((2, 2, 2))) is None


def test_jacobian_r2_by_hand():
    exact = np.array([1.0, 2.0, 3.0]).reshape(3, 1, 1)
    assert jacobian_r2(exact, exact + 0.5) == pytest.approx(1 - 0.75 / 2)
    assert jacobian_r2(exact[:1], exact[:1]) is None


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_the_svm_predicts_as_scikit_learn_does(classes):
    points, labels = make_blobs(900, 4, centers=classes, cluster_std=6, random_state=classes)
    expected = SVC(C=2).fit(points[:300], 3 * labels[:300]).predict(points[300:])
    np.testing.assert_array_equal(RbfSvm(points[:300], 3 * labels[:300], 2).predict(points[300:]), expected)


def test_best_match_pairs_each_cluster_with_one_class():
    assert (
        latent_scores.best_match_accuracy(np.array([0, 0, 0, 0, 0, 1]), np.array([5, 5, 5, 2, 2, 2])) == 4 / 6
    )


def test_projection_keeps_distances_within_its_axes():
    plane = np.random.default_rng(0).normal(size=(30, 2)) * [10, 1]
    wide = plane @ np.linalg.qr(np.random.default_rng(1).normal(size=(9, 2)))[0].T + 5
    found = Projection(wide, 2)(wide)
    np.testing.assert_allclose(*(np.linalg.norm(rows - rows[0], axis=1) for rows in (found, plane)))


@pytest.mark.parametrize("scale", [1e-5, 1, 1e5])
def test_clean_clusters_are_found_at_any_scale(scale):
    points, labels = make_blobs(200, 3, centers=4, cluster_std=0.2, random_state=0)
    train, scored = (Labelled(scale * points[rows], labels[rows]) for rows in (slice(100), slice(100, None)))
    scores = latent_scores.clustering_scores(train, scored, EvaluationOptions())
    assert list(scores.values()) == pytest.approx([1] * 6)


def test_held_out_points_are_the_positive_class():
    train = Labelled(np.array([[-1.0], [1.0]]), np.zeros(2))
    points, held_out = np.array([[0.0], [1], [2], [3], [4]]), np.array([0, 0, 1, 0, 1], bool)
    expected = {"auroc": 5 / 6, "auprc": (1 + 2 / 3) / 2, "ood_share": 2 / 5}
    assert latent_scores.detection_scores(train, points, held_out) == pytest.approx(expected)
