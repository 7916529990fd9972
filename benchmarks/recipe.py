"""IQVAE's time to accuracy on the full mnist360, with the fast recipe."""

import argparse
from collections.abc import Sequence

import numpy as np

from benchmarks import runs
from rotinv.data.dataset import Split
from rotinv.evaluation import latent_scores
from rotinv.evaluation.options import EvaluationOptions
from rotinv.evaluation.svm import RbfSvm
from rotinv.training.device import Device, Hardware
from rotinv.training.inference import map_images
from rotinv.training.loop import train

RUN = "cpu-mnist360-iqvae"
SCORES = ("kmeans_ari", "gmm_ari", "svm", "rf")


def measure(splits: dict[str, Split], scored: str, seed: int, device: Device) -> list[float]:
    """Seconds of training, and the four scores in percent."""
    model, record = train(*runs.load(RUN), splits["train"], splits["validation"], seed, device)
    fitted, held_out = (
        latent_scores.Labelled(
            map_images(model.embed, split.images, model, device).double().numpy(), split.labels
        )
        for split in (splits["train"], splits[scored])
    )
    options = EvaluationOptions()
    svm = RbfSvm(fitted.points, fitted.labels, options.svm_c)
    scores = latent_scores.clustering_scores(fitted, held_out, options)
    scores |= latent_scores.classifier_scores(fitted, held_out, svm, options)
    return [record.train_seconds, *(100 * scores[name] for name in SCORES)]


def _print_row(label: str, values: Sequence[float]) -> None:
    print(f"| {label} |", *(f"{value:.1f} |" for value in values), flush=True)


def time_to_accuracy(device: Device, scored: str, seeds: list[int]) -> None:
    splits, rows = runs.prepared("mnist360"), []
    print(f"IQVAE on mnist360's {scored} part. {device.name}, {device.precision}.\n")
    print("| | Seconds | k-means | GMM | SVM | RF |\n|---|---|---|---|---|---|")
    for seed in seeds:
        rows.append(measure(splits, scored, seed, device))
        _print_row(f"seed {seed}", rows[-1])
    _print_row("mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["validation", "test"], default="validation")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    arguments = parser.parse_args()
    time_to_accuracy(Device.choose(Hardware()), arguments.split, arguments.seeds)
