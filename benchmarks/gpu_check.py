"""Checks the GPU path from a bare checkout, with no DVC and no install: `python benchmarks/gpu_check.py`.

docs/performance.md says what it needs. The last three checks read the full MNIST, from ROTINV_MIRROR if set.
"""

import argparse
import importlib.util
import subprocess
import sys
import time
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(ROOT / "src"), str(ROOT)]

import numpy as np  # noqa: E402
import torch  # noqa: E402

from benchmarks import runs  # noqa: E402
from rotinv.errors import exit_on_error  # noqa: E402
from rotinv.extraction import angles  # noqa: E402
from rotinv.extraction.options import ExtractionOptions  # noqa: E402
from rotinv.training.device import Device, Hardware  # noqa: E402
from rotinv.training.loop import train  # noqa: E402

SWN_EPOCHS = 8


def models(device: Device) -> None:
    """A few steps of every model at its published size."""
    splits = {dataset: runs.prepared(dataset, "mnist_sample") for dataset in runs.DATASETS}
    for name in runs.names("paper"):
        _, dataset, model = name.split("-")
        if model.startswith("e2cnn") and not importlib.util.find_spec("e2cnn"):
            print(f"{model}: skipped, since the e2cnn package is not here")
            continue
        run = runs.load(name, steps=12, epochs=None, batch_size=32, validations=1, validation_images=32)
        _, record = train(*run, splits[dataset]["train"], splits[dataset]["validation"], 0, device)
        print(f"{model}: loss {record.losses[0]['loss']:.4g} → {record.losses[-1]['loss']:.4g}")


def tests(_: Device) -> None:
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", "gpu", "tests/training"], cwd=ROOT, check=True
    )


def benchmark(_: Device) -> None:
    from benchmarks import steps

    steps.compare(list(steps.CASES), rounds=3)


def epoch(device: Device) -> None:
    """Table S1's time. The first epochs, which record the graph, are included."""
    splits = runs.prepared("mnist360")
    for model, published in [("iqvae", 3.05), ("iqvae_exact", 3.16)]:
        run = runs.load(f"paper-mnist360-{model}", epochs=15, validations=1)
        _, record = train(*run, splits["train"], splits["validation"], 0, device)
        print(f"{model}: {record.seconds_per_epoch:.2f} s an epoch (published: {published} on eight V100s)")


def accuracy(device: Device) -> None:
    from benchmarks.recipe import time_to_accuracy

    time_to_accuracy(device, "validation", seeds=[0, 1, 2])


def swn_gcn(device: Device) -> None:
    """Table 1 at full width, with the fast recipe. Features repeat every 90°, so three angles do."""
    splits, options = runs.prepared("mnist_upright"), ExtractionOptions()
    run = runs.load("cpu-mnist_upright-swn_gcn", width=1.0, steps=None, epochs=SWN_EPOCHS)
    model, record = train(*run, splits["train"], splits["validation"], 0, device)
    test = splits["test"]
    order = angles.shuffled_order(len(test), options.seed)
    turned = [angles.turn(test.images, degrees, options) for degrees in (0, 30, 60)]
    modes = {
        "running statistics (published: 90.37)": [angles.run(model, x, device) for x in turned],
        "batch statistics (published: 91.78)": [
            angles.run_batches(model, x, order, options.batch_size, device) for x in turned
        ],
    }
    print(f"{SWN_EPOCHS} epochs in {record.train_seconds:.0f} s. Test accuracy with 6 and 9 merged:")
    for mode, outputs in modes.items():
        predicted = np.stack([output.predictions for output in outputs])
        correct = (predicted == test.labels) | (np.isin(predicted, (6, 9)) & np.isin(test.labels, (6, 9)))
        print(f"{mode}: {100 * correct.mean():.2f}")


CHECKS = {check.__name__: check for check in (models, tests, benchmark, epoch, accuracy, swn_gcn)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    arguments, failed = parser.parse_args(), []
    with exit_on_error():
        device = Device.choose(Hardware(arguments.device))
    print(f"{device.name}, {device.precision}, torch {torch.__version__}")
    for name in arguments.checks:
        print(f"\n## {name}", flush=True)
        started = time.perf_counter()
        try:
            CHECKS[name](device)
        except Exception:
            traceback.print_exc()
            failed.append(name)
        print(f"({time.perf_counter() - started:.0f} s)", flush=True)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
