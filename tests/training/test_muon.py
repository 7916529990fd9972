import pytest
import torch
from torch import nn

from rotinv.training.muon import Muon, orthogonalise


def random(*shape, seed=0):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_orthogonalising_keeps_the_singular_vectors_and_evens_the_values(shape):
    left, _, right = torch.linalg.svd(random(*shape), full_matrices=False)
    values = left.T @ orthogonalise(random(*shape), torch.float32) @ right.T
    torch.testing.assert_close(values, values.diag().diag(), atol=1e-4, rtol=0)
    assert values.diag().min() > 0.6 and values.diag().max() < 1.25


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("faded", [1e-20, 1e-40])
def test_a_dead_units_faded_momentum_counts_as_zero(faded, dtype):
    momentum, without = random(16, 48), random(16, 48)
    momentum[:4] *= faded
    without[:4] = 0
    assert torch.equal(orthogonalise(momentum, dtype), orthogonalise(without, dtype))


def test_a_dead_units_weights_decay_to_zero_without_becoming_subnormal():
    weight = nn.Parameter(random(8, 16))
    weight.grad = torch.zeros_like(weight)
    muon = Muon([weight], torch.tensor(0.5), 0.9, 1.0, torch.float32)
    for _ in range(135):
        muon.step()
    assert not weight.any()


def test_a_kernel_moves_as_its_matrix_does_under_torchs_muon():
    kernel, matrix = nn.Parameter(random(8, 4, 3, 3)), nn.Parameter(random(8, 4, 3, 3).flatten(1))
    ours = Muon([kernel], torch.tensor(0.1), 0.9, 0.2, torch.float32)
    theirs = torch.optim.Muon([matrix], 0.1, 0.2, 0.9, adjust_lr_fn="match_rms_adamw")
    for step in range(1, 4):
        kernel.grad, matrix.grad = random(8, 4, 3, 3, seed=step), random(8, 4, 3, 3, seed=step).flatten(1)
        ours.step()
        theirs.step()
    torch.testing.assert_close(kernel.flatten(1), matrix, atol=4e-3, rtol=0)


def test_loss_scaling_changes_nothing_and_an_overflow_skips_the_step():
    def train(factors, scaled):
        weight = nn.Parameter(random(8, 16))
        muon, scaler = (
            Muon([weight], torch.tensor(0.1), 0.9, 0.1, torch.float32),
            torch.amp.GradScaler("cpu", enabled=scaled),
        )
        for factor in factors:
            weight.grad = None
            scaler.scale(factor * weight.sin().sum()).backward()
            scaler.step(muon)
            scaler.update()
        return weight

    torch.testing.assert_close(train([1, torch.inf, 2], scaled=True), train([1, 2], scaled=False))
