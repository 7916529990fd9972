"""Every published figure that the report shows, from the two supplements unless a comment says otherwise.

The main papers' tables were not available to us.
"""

from typing import NamedTuple

IQVAE_PAPER = (
    "Huh, Jeong, Choe, Kim and Kim, “Isometric Quotient Variational Auto-Encoders for Structure-Preserving "
    "Representation Learning”, NeurIPS 2023"
)
SWN_GCN_PAPER = (
    "Hwang, Lim and Myung, “Equivariance-bridged SO(2)-Invariant Representation Learning using Graph "
    "Convolutional Network”, BMVC 2021"
)

#: Percent, by data set, model and score: Table S1 (IQVAE) and Tables 1 and 4 (SWN-GCN).
#: The authors' code scores 6 and 9 as one class, so their MNIST figures are `accuracy_69`.
PERCENTAGES: dict[str, dict[str, dict[str, float]]] = {
    "mnist360": {
        "iqvae_exact": {"kmeans_ari": 71.7, "gmm_ari": 70.8, "svm": 92.8, "rf": 92.4},
        "iqvae": {"kmeans_ari": 70.9, "gmm_ari": 72.9, "svm": 92.9, "rf": 92.7},
    },
    "mnist_upright": {"swn_gcn": {"accuracy_69": 90.37, "accuracy_69_batch_stats": 91.78}},
    "cifar10_upright": {
        "swn_gcn": {"accuracy": 50.31, "accuracy_batch_stats": 50.51},
        "swn_small": {"accuracy_batch_stats": 40.2},
        "swn_medium": {"accuracy_batch_stats": 50.4},
        "swn_large": {"accuracy_batch_stats": 50.7},
        "swn_small_no_bn": {"accuracy_batch_stats": 36.9},
        "swn_medium_no_bn": {"accuracy_batch_stats": 45.5},
        "swn_large_no_bn": {"accuracy_batch_stats": 45.6},
    },
}
#: Table 3, likewise, as fractions.
FRACTIONS: dict[str, dict[str, dict[str, float]]] = {
    "cifar10_upright": {
        model: {
            f"cprr_{pair}_batch_stats": value
            for pair, value in zip(("0_30", "0_60", "30_60"), values, strict=True)
        }
        for model, values in {
            "tigranet": (0.916, 0.881, 0.901),
            "e2cnn": (0.607, 0.492, 0.652),
            "swn_gcn": (0.921, 0.876, 0.891),
        }.items()
    }
}
#: Table S1's times, on eight V100 GPUs.
SECONDS_PER_EPOCH = {"mnist360": {"iqvae_exact": 3.16, "iqvae": 3.05}}
#: What Figure S1 stays above.
JACOBIAN_R2 = {"mnist360": 0.96}
#: Table 2: each layer's output channels. The first layer has three inputs.
SWN_GCN_WIDTHS = [64, 64, 128, 128, 128, 256, 256, 256, 256, 512, 512, 512, 512]


class Training(NamedTuple):
    epochs: int
    batch_size: int
    #: Adam's.
    learning_rate: float


#: By source of the data.
AUTOENCODER_TRAINING = {
    "mnist": Training(2000, 1024, 2.5e-4),
    "mixedwm38": Training(3000, 1024, 2.5e-4),
    "sipakmed": Training(3000, 256, 2.5e-4),
}
#: The defaults in the authors' code (github.com/deepshwang/swn_gcn, params.py), which keeps the best epoch.
CLASSIFIER_TRAINING = Training(1000, 64, 1e-4)
#: The images in each data set as its publishers give it.
FULL_SIZES = {"mnist": 70_000, "cifar10": 60_000, "mixedwm38": 38_015, "sipakmed": 4_049}


def published(dataset: str, model: str, score: str) -> float | None:
    """As printed: in percent, but for CPRR."""
    figures = FRACTIONS if score.startswith("cprr") else PERCENTAGES
    return figures.get(dataset, {}).get(model, {}).get(score)
