"""Run as a module under torchrun, this file trains in several processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from rotinv.training import checkpoint, distributed
from rotinv.training.device import Device, Hardware
from tests.digits import IQVAE, SWN, fit

CASES = {
    "isometry_shared": (
        "autoencoder",
        {**IQVAE, "isometry_weight": 20.0, "coset_size": 2, "activation": "tanh"},
    ),
    "isometry_uneven": (
        "autoencoder",
        {**IQVAE, "isometry_weight": 20.0, "isometry_share": 0.2, "detach_codes": True},
    ),
    "crvae": ("autoencoder", {"variational": True, "consistency_weight": 1.0}),
    "swn_gcn": ("swn_gcn", SWN),
    "orbit_cnn": ("cnn", {"orbit": True, "augment": True, "width": 0.125}),
    "e2cnn": ("e2cnn", {"width": 0.05}),
}


def outcome(case, checkpoints=None):
    # Adam and Muon ignore a gradient's size, so the last gradient is compared as well.
    model, record = fit(*CASES[case], steps=3, muon_learning_rate=1e-3, checkpoints=checkpoints)
    return {
        "weights": torch.cat([weight.detach().flatten() for weight in model.parameters()]),
        "gradient": torch.cat([weight.grad.flatten() for weight in model.parameters()]),
        "statistics": torch.cat(
            [torch.ones(1)] + [v for k, v in model.state_dict().items() if "running" in k]
        ),
        "losses": torch.tensor([value for row in record.losses for value in row.values()]),
    }


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two_processes")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    subprocess.run(
        [*torchrun, "--nproc-per-node=2", "-m", "tests.training.test_distributed", folder],
        cwd=Path(__file__).parents[2],
        env=os.environ | loopback,
        check=True,
    )
    return folder


@pytest.mark.parametrize("case", CASES)
def test_two_processes_match_one(shared, case):
    first, second = (torch.load(shared / f"{case}{rank}.pt") for rank in (0, 1))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    for name, expected in outcome(case).items():
        tolerance = 1e-2 if name == "gradient" else 1e-3
        assert (first[name] - expected).norm() <= tolerance * expected.norm(), name


def test_only_the_first_process_writes(shared):
    first, second = (json.loads((shared / f"written{rank}.json").read_text()) for rank in (0, 1))
    assert len(first) == 3 * len(CASES) and not second


if __name__ == "__main__":
    folder, written = Path(sys.argv[1]), []
    checkpoint.write_tensors = lambda path, *_: written.append(path.name)
    with distributed.process_group(Device.choose(Hardware("cpu"))):
        for case in CASES:
            torch.save(outcome(case, folder), folder / f"{case}{distributed.rank()}.pt")
        (folder / f"written{distributed.rank()}.json").write_text(json.dumps(written))
