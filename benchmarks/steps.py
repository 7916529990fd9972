"""Times a training step of the product beside the plain implementation: `make bench`.

Each contender has a process of its own, since the product changes the allocator's settings. They take turns.
"""

import argparse
import multiprocessing
import statistics
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.plain import PlainAutoencoder
from benchmarks.plain_swn import plain_copy
from rotinv.models.autoencoder import Autoencoder, AutoencoderOptions
from rotinv.models.base import Model, Shape
from rotinv.models.swn_gcn import SwnGcn, SwnGcnOptions
from rotinv.training.device import Device, Hardware, keep_freed_memory
from rotinv.training.recipe import Recipe
from rotinv.training.stepper import Stepper

SHAPE = Shape(channels=1, size=32, classes=10)
PLAIN, PLAIN_KEEPING_MEMORY = "plain", "plain, our allocator settings"
CASES = ("qvae", "iqvae", "swn_gcn")


def build(case: str, on_gpu: bool) -> tuple[Model, int]:
    """The supplement's network and loss, and the batch size."""
    if case == "swn_gcn":
        # The contenders hold their activations at once: 0.5 GB an image between them on a CPU.
        return SwnGcn(SwnGcnOptions(), SHAPE), 64 if on_gpu else 16
    options = AutoencoderOptions(variational=True, quotient=True, isometry_weight=float(case == "iqvae"))
    return Autoencoder(options, SHAPE), 1024 if on_gpu else 128


def plain_loss(model: Model, images: torch.Tensor) -> tuple[torch.nn.Module, Callable[[], torch.Tensor]]:
    count, device = len(images), images.device
    if isinstance(model, SwnGcn):
        classifier, labels = plain_copy(model).to(device), torch.arange(count, device=device) % 10
        return classifier, lambda: classifier(images, labels)
    assert isinstance(model, Autoencoder)
    plain = PlainAutoencoder.copy_of(model).to(device)
    return plain, lambda: plain(
        images, torch.randn(count, 5, device=device), torch.rand(count, 1, device=device)
    )["loss"]


def make_step(case: str, contender: str, device_name: str) -> Callable[[], object]:
    model, batch = build(case, device_name == "cuda")
    images = torch.rand(batch, 1, 32, 32, device=device_name)
    if not contender.startswith(PLAIN):
        device = Device.choose(Hardware(device_name, contender))  # type: ignore[arg-type]
        labels, recipe = torch.arange(batch, device=device_name) % 10, Recipe(steps=1, batch_size=batch)
        stepper = Stepper(model.to(device_name), recipe, images, labels, 0, device)
        return lambda: stepper.take(0)
    if contender == PLAIN_KEEPING_MEMORY:
        keep_freed_memory()
    plain, loss = plain_loss(model, images)
    optimizer = torch.optim.Adam(plain.parameters(), 2.5e-4)

    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    return step


def seconds(action: Callable[[], object], device_name: str, repeats: int = 1) -> float:
    started = time.perf_counter()
    for _ in range(repeats):
        action()
    if device_name == "cuda":
        torch.cuda.synchronize()
    return (time.perf_counter() - started) / repeats


def serve(connection: Connection, case: str, contender: str, device_name: str) -> None:
    step = make_step(case, contender, device_name)
    while repeats := connection.recv():
        connection.send(seconds(step, device_name, repeats))


def race(case: str, contenders: list[str], device_name: str, rounds: int) -> dict[str, list[float]]:
    """Each contender's seconds a step, in each round."""
    context, pipes, workers = multiprocessing.get_context("spawn"), {}, []
    for contender in contenders:
        pipes[contender], theirs = context.Pipe()
        workers.append(
            context.Process(target=serve, args=(theirs, case, contender, device_name), daemon=True)
        )
        workers[-1].start()
        theirs.close()

    def turn(contender: str, repeats: int) -> float:
        pipes[contender].send(repeats)
        return pipes[contender].recv()

    repeats = {}
    for contender in contenders:
        # The default allocator keeps nothing, so it has nothing to warm.
        warm = turn(contender, 1 if contender == PLAIN and device_name == "cpu" else 5)
        repeats[contender] = 20 if device_name == "cuda" else max(1, round(1 / warm))
    times = [
        {contender: turn(contender, repeats[contender]) for contender in contenders} for _ in range(rounds)
    ]
    for pipe, worker in zip(pipes.values(), workers, strict=True):
        pipe.send(0)
        worker.join()
    return {contender: [row[contender] for row in times] for contender in contenders}


def flops_an_image(case: str) -> float:
    """Three times the products in the plain forward pass."""
    with FlopCounterMode(display=False) as counter:
        plain_loss(build(case, on_gpu=False)[0], torch.rand(2, 1, 32, 32))[1]()
    return 3 * counter.get_total_flops() / 2


def peak_flops(dtype: torch.dtype, device_name: str) -> float:
    """The faster of a large matrix product and a large convolution."""
    side = 8192 if device_name == "cuda" else 2048
    matrix = torch.randn(side, side, dtype=dtype, device=device_name)
    maps, kernel = (
        torch.randn(*shape, dtype=dtype, device=device_name).to(memory_format=torch.channels_last)
        for shape in [(side // 128, 256, 34, 34), (256, 256, 3, 3)]
    )
    work = [
        (2 * side**3, lambda: matrix @ matrix),
        (2 * 8 * side * kernel.numel(), lambda: torch.conv2d(maps, kernel)),
    ]
    return max(flops / seconds(action, device_name, 4) for flops, action in work for _ in range(4))


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.1f} ({min(values):.1f}–{max(values):.1f})"


def compare(cases: list[str], rounds: int) -> None:
    device = Device.choose(Hardware())
    device_name = device.torch_device.type
    precisions = [device.precision] if device.is_gpu else sorted({device.precision, "float32"})
    baselines = [PLAIN] if device.is_gpu else [PLAIN, PLAIN_KEEPING_MEMORY]
    peaks = {name: peak_flops(getattr(torch, name), device_name) for name in {*precisions, "float32"}}
    print(f"{device.name}, torch {torch.__version__}. Median (least–most) of {rounds} rounds.")
    print(
        "Peak GFLOP/s:", ", ".join(f"{name} {peak / 1e9:,.0f}" for name, peak in sorted(peaks.items())), "\n"
    )
    print("| Model | Implementation | Images/s |", *(f"× {name} |" for name in baselines), "Share of peak |")
    print("|---" * (4 + len(baselines)) + "|")
    for case in cases:
        times, flops = race(case, baselines + precisions, device_name, rounds), flops_an_image(case)
        for contender, own in times.items():
            rate = build(case, device.is_gpu)[1] / statistics.median(own)
            ratios = [spread([a / b for a, b in zip(times[name], own, strict=True)]) for name in baselines]
            share = rate * flops / peaks.get(contender, peaks["float32"])
            label = contender if contender in baselines else f"rotinv, {contender}"
            print(
                f"| {case} | {label} | {rate:,.1f} |",
                *(f"{r} |" for r in ratios),
                f"{share:.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--rounds", type=int, default=5)
    compare(**vars(parser.parse_args()))
