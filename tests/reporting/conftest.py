import pytest

from tests.reporting.synthetic import ABLATION, CLASSIFIERS, EIGHT, HOSTILE, REFERENCES, dataset, render


@pytest.fixture(scope="session")
def papers(tmp_path_factory):
    """A report on both studies, with a model that the report has never heard of."""
    digits = dataset("mnist360", [*EIGHT, "iqvae_exact", "my_model"], umaps=[*EIGHT, "my_model"])
    digits.models["vae"].scores |= {"svm": [0.8, 0.9], "rf": [None, None], "gmm_ari": [None, -0.012345]}
    digits.models["vae"].training[1]["warnings"] = ["The posterior collapsed."]
    photographs = dataset("cifar10_upright", [*CLASSIFIERS[:3], *ABLATION], "cifar10", list("abcdefghij"))
    photographs.models["e2cnn"].scores["cprr_0_30"] = [None, None]
    for matrix in photographs.models["e2cnn"].cprr["cprr"]:
        matrix[0] = [None] * 12
    return render(
        tmp_path_factory.mktemp("papers"),
        digits,
        dataset("mnist360_ood", ["vae", "iqvae"], held_out=[7, 8], umaps=["iqvae"], redistributable=False),
        dataset("mnist_upright", ["swn_gcn", "cnn_aug", "swn_small"], umaps=["swn_gcn"]),
        photographs,
        not_run=["wm38"],
    )


@pytest.fixture(scope="session")
def own(tmp_path_factory):
    """A report on a user's images, whose names are markup in every format."""
    images = dataset("images", ["iqvae", *REFERENCES], "folder", HOSTILE, umaps=["iqvae", "pca"])
    return render(tmp_path_factory.mktemp("own"), images, profile="images")
