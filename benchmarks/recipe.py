"""IQVAE's time to accuracy on the full mnist360, and what each ingredient of the fast recipe is worth."""

import argparse
from typing import Any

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
# Each takes one ingredient away. The number is about what its step then costs on a CPU, relative to the
# recipe's, so that every variant trains for about as long.
ABLATIONS: dict[str, tuple[float, dict[str, Any]]] = {
    "the fast recipe": (1.0, {}),
    "Adam alone": (0.8, {"optimizer": "adam"}),
    "the whole orbit": (3.3, {"coset_size": None}),
    "tanh": (1.05, {"activation": "tanh"}),
    "a constant rate": (1.0, {"warmup": 0.0, "decay": 0.0}),
    "no output bias": (1.0, {"centre_output": False}),
    "isometry on every code": (2.1, {"isometry_start": 0.0, "isometry_share": 1.0, "detach_codes": False}),
    "no isometry (QVAE)": (0.85, {"isometry_weight": 0.0}),
}


def measure(
    splits: dict[str, Split], scored: str, seed: int, device: Device, fitted_on: int | None, **changes: Any
) -> list[float]:
    """Steps, seconds, and the four scores in percent."""
    model, record = train(*runs.load(RUN, **changes), splits["train"], splits["validation"], seed, device)
    fitted, held_out = (
        latent_scores.Labelled(
            map_images(model.embed, split.images[:count], model, device).double().numpy(),
            split.labels[:count],
        )
        for split, count in [(splits["train"], fitted_on), (splits[scored], None)]
    )
    options = EvaluationOptions()
    svm = RbfSvm(fitted.points, fitted.labels, options.svm_c)
    scores = latent_scores.clustering_scores(fitted, held_out, options)
    scores |= latent_scores.classifier_scores(fitted, held_out, svm, options)
    return [record.steps, record.train_seconds, *(100 * scores[name] for name in SCORES)]


def _print_head(device: Device, scored: str) -> None:
    print(f"IQVAE on mnist360's {scored} part. {device.name}, {device.precision}.\n")
    print("| | Steps | Seconds | k-means | GMM | SVM | RF |\n|---|---|---|---|---|---|---|")


def _print_row(label: str, values: Any) -> None:
    print(f"| {label} | {values[0]:,.0f} |", *(f"{value:.1f} |" for value in values[1:]), flush=True)


def time_to_accuracy(device: Device, scored: str, seeds: list[int]) -> None:
    splits, rows = runs.prepared("mnist360"), []
    _print_head(device, scored)
    for seed in seeds:
        rows.append(measure(splits, scored, seed, device, fitted_on=None))
        _print_row(f"seed {seed}", rows[-1])
    _print_row("mean", np.mean(rows, axis=0))


def ablate(device: Device, steps: int, seeds: list[int]) -> None:
    splits = runs.prepared("mnist360")
    _print_head(device, "validation")
    for label, (cost, changes) in ABLATIONS.items():
        changes = {**changes, "steps": round(steps / cost)}
        rows = [measure(splits, "validation", seed, device, fitted_on=5000, **changes) for seed in seeds]
        _print_row(label, np.mean(rows, axis=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["validation", "test"], default="validation")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument(
        "--ablate", type=int, metavar="STEPS", help="the ablation, at this many steps of the recipe"
    )
    arguments = parser.parse_args()
    if arguments.ablate:
        ablate(Device.choose(Hardware()), arguments.ablate, arguments.seeds)
    else:
        time_to_accuracy(Device.choose(Hardware()), arguments.split, arguments.seeds)
