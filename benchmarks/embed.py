"""Times `rotinv embed` with a 36-rotation IQVAE, and reads its peak memory, at two numbers of images.

Run it as `python -m benchmarks.embed`. The weights are untrained, which costs the same.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PIL import Image

SIZE = 32


def save_untrained_model(path: Path, channels: int) -> None:
    from rotinv.data.preprocessing import Preprocessing
    from rotinv.models.autoencoder import AutoencoderOptions
    from rotinv.models.base import Shape
    from rotinv.training.device import Device, Hardware
    from rotinv.training.weights import StoredModel, build_model, save_model

    options = AutoencoderOptions(
        variational=True, quotient=True, isometry_weight=0.5, activation="relu", latent_dim=10
    )
    model = build_model("autoencoder", options, Shape(channels, SIZE), seed=0)
    save_model(path, StoredModel(model, "autoencoder", asdict(Preprocessing(SIZE, channels, disc=True))))
    device = Device.choose(Hardware())
    print(f"{device.name}, {device.precision}")


def write_images(folder: Path, numbers: range, side: int, channels: int) -> None:
    for number in numbers:
        pixels = np.random.default_rng(number).integers(0, 256, (side, side, channels), dtype=np.uint8)
        Image.fromarray(pixels.squeeze()).save(folder / f"{number:07}.png", compress_level=1)


def run(command: list[str | Path]) -> tuple[float, float]:
    """Seconds from start to exit, and peak megabytes. A child's peak starts at its parent's."""
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen(command, stderr=log) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=2000, help="and then ten times as many")
    parser.add_argument("--side", type=int, default=28, help="of the PNG files, in pixels")
    parser.add_argument("--channels", type=int, choices=[1, 3], default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model, folder, out = (Path(scratch, name) for name in ("model.safetensors", "images", "out.csv"))
        with ProcessPoolExecutor(1) as pool:  # keeps torch out of this process
            pool.submit(save_untrained_model, model, arguments.channels).result()
        folder.mkdir()
        few, many, seconds = arguments.images, 10 * arguments.images, []
        for numbers in (range(few), range(few, many)):
            write_images(folder, numbers, arguments.side, arguments.channels)
            elapsed, peak = run([sys.executable, "-m", "rotinv", "embed", model, folder, "--out", out])
            seconds.append(elapsed)
            print(f"{numbers.stop:>8,} images: {numbers.stop / elapsed:,.0f} a second, peak {peak:,.0f} MB")
        print(f"without start-up: {(many - few) / (seconds[1] - seconds[0]):,.0f} a second")


if __name__ == "__main__":
    main()
