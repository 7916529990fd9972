"""What the report calls each model and score. Any other model goes by its key, and comes last."""

from collections.abc import Iterable

#: The supplement's panels (a) to (h).
EIGHT_AUTOENCODERS = {
    "ae": "AE",
    "vae": "VAE",
    "beta_vae": "β-VAE",
    "crvae": "CRVAE",
    "qae": "QAE",
    "fmvae": "FMVAE",
    "qvae": "QVAE",
    "iqvae": "IQVAE",
}
#: The cells of the size ablation: with and without BatchNorm, by size.
ABLATION = {
    "with BatchNorm": {"0.3 S": "swn_small", "S": "swn_medium", "1.5 S": "swn_large"},
    "no BatchNorm": {"0.3 S": "swn_small_no_bn", "S": "swn_medium_no_bn", "1.5 S": "swn_large_no_bn"},
}
ABLATED = {name: f"SWN-GCN {size}, {norm}" for norm, row in ABLATION.items() for size, name in row.items()}
REFERENCES = {"pca": "PCA of pixels", "polar_fourier": "Polar Fourier", "dinov2": "DINOv2"}
MODELS = {
    **EIGHT_AUTOENCODERS,
    "iqvae_exact": "IQVAE, exact Jacobian",
    "qvae_max": "QVAE, max pooling",
    "iqvae_max": "IQVAE, max pooling",
    "swn_gcn": "SWN-GCN",
    "tigranet": "TIGraNet",
    "e2cnn": "E(2)-CNN",
    "e2cnn_aligned": "E(2)-CNN, odd grid",
    "cnn": "CNN",
    "cnn_aug": "CNN, augmented",
    "orbit_cnn": "Orbit CNN",
    **ABLATED,
    **REFERENCES,
}
SCORES = {
    "kmeans_ari": "k-means ARI",
    "gmm_ari": "GMM ARI",
    "svm": "SVM",
    "rf": "RF",
    "kmeans_nmi": "k-means NMI",
    "gmm_nmi": "GMM NMI",
    "kmeans_accuracy": "k-means match",
    "gmm_accuracy": "GMM match",
    "distortion": "Distortion",
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "accuracy": "Accuracy",
    "accuracy_random": "Accuracy, random",
    "delta_l2": "δ L2",
    "delta_l2_random": "δ L2, random",
    "delta_cos": "δ cos",
    "delta_cos_random": "δ cos, random",
    "cprr_0_30": "CPRR 0→30",
    "cprr_0_60": "CPRR 0→60",
    "cprr_30_60": "CPRR 30→60",
    "cprr_0_random": "CPRR 0→random",
}
#: The suffix of a score's key for each kind of BatchNorm statistics.
STATISTICS = {"": "running", "_batch_stats": "test batch", "_test_stats": "whole test set"}


def model_title(name: str) -> str:
    return MODELS.get(name, name)


def in_order(names: Iterable[str]) -> list[str]:
    known = list(MODELS)
    return sorted(names, key=lambda name: (known.index(name) if name in known else len(known), name))
