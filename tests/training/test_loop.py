import errno
import os

import numpy as np
import pytest
import torch

from rotinv.errors import RotinvError
from rotinv.training import checkpoint
from rotinv.training.device import Device, Hardware
from rotinv.training.recipe import Recipe
from rotinv.training.stepper import Stepper
from tests.digits import IQVAE, SWN, digits, fit, same_weights

MODELS = [("autoencoder", {**IQVAE, "coset_size": 2, "isometry_start": 0.5}), ("swn_gcn", SWN)]


def test_a_seed_decides_the_weights_and_leaves_the_callers_random_state():
    state = torch.get_rng_state()
    first, again, other = (fit("autoencoder", IQVAE, seed=seed)[0] for seed in (0, 0, 1))
    assert same_weights(first, again) and not same_weights(first, other)
    assert torch.get_rng_state().equal(state)


def test_training_lowers_the_loss_and_logs_each_term():
    _, record = fit("autoencoder", IQVAE, steps=20, validations=4, learning_rate=2e-3)
    assert [row["step"] for row in record.history] == [5, 10, 15, 20]
    assert record.history[-1]["validation_loss"] < 0.6 * record.losses[0]["loss"]
    assert set(record.losses[-1]) == {"step", "loss", "reconstruction", "kl", "isometry"}
    assert (record.steps, record.images_seen, record.epochs) == (20, 320, 8)


def test_each_epoch_shows_every_image_once(monkeypatch):
    seen = []
    monkeypatch.setattr(
        Stepper, "_update", lambda self: seen.extend(self.rows.tolist()) or {"loss": torch.ones(())}
    )
    fit("autoencoder", {}, steps=None, epochs=2)
    assert sorted(seen[:40]) == sorted(seen[40:]) == list(range(40))
    assert seen[:40] != seen[40:]


def test_the_schedule_by_hand():
    recipe = Recipe(steps=10, warmup=0.2, decay=0.4)
    assert [recipe.rate_factor(step, 10) for step in range(10)] == [0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25]
    assert {Recipe(steps=10).rate_factor(step, 10) for step in range(10)} == {1}


def test_keeping_the_best_restores_the_weights_of_the_lowest_validation_loss():
    recipe = {"validations": 30, "learning_rate": 0.1, "muon_learning_rate": 0.3}
    best, record = fit("cnn", {"width": 0.125}, steps=30, keep="best", **recipe)
    step = min(record.history, key=lambda row: row["validation_loss"])["step"]
    assert step < 30
    assert same_weights(best, fit("cnn", {"width": 0.125}, steps=step, **recipe)[0])


def test_a_non_finite_loss_stops_training():
    with pytest.raises(
        RotinvError, match=r"diverged: by step \d+ these were not finite: loss.*learning_rate"
    ):
        fit("autoencoder", IQVAE, learning_rate=1e6)


def test_a_collapsed_posterior_is_reported():
    _, record = fit("autoencoder", {"variational": True, "beta": 1e4})
    assert "collapsed in 5 of 5 latents" in record.warnings[0]


@pytest.mark.parametrize(
    ("capabilities", "precision"), [({"avx512_bf16": True}, "bfloat16"), ({"avx2": True}, "float32")]
)
def test_precision_follows_the_cpu(monkeypatch, capabilities, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"cpu_name": "a CPU", **capabilities})
    _, record = fit("autoencoder", IQVAE, precision="auto")
    assert record.precision == precision
    assert record.losses[-1]["loss"] < record.losses[0]["loss"]


def test_asking_for_cuda_without_it_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(RotinvError, match="no CUDA GPU"):
        Device.choose(Hardware(device="cuda"))


def test_a_card_that_the_build_lacks_kernels_for_is_named(monkeypatch):
    answers = {
        "is_available": True,
        "current_device": 0,
        "device_count": 1,
        "get_device_capability": (7, 0),
        "get_device_name": "Tesla V100",
        "get_arch_list": ["sm_75", "sm_120", "compute_120"],
    }
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    with pytest.raises(RotinvError, match="no kernels for the Tesla V100"):
        Device.choose(Hardware())


def record_steps(monkeypatch, stop_at=None):
    taken, take = [], Stepper.take

    def recording(self, step):
        if step == stop_at:
            raise KeyboardInterrupt
        taken.append(step)
        return take(self, step)

    monkeypatch.setattr(Stepper, "take", recording)
    return taken


def interrupt(kind, options, folder, **keywords):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        record_steps(patch, stop_at=4)
        fit(kind, options, checkpoints=folder, **keywords)


@pytest.mark.parametrize(
    ("device", "precision"),
    [
        ("cpu", "float32"),
        *(pytest.param("cuda", half, marks=pytest.mark.gpu) for half in ("auto", "float16")),
    ],
)
@pytest.mark.parametrize("keep", ["last", "best"])
@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch, kind, options, keep, device, precision):
    keywords = {
        "steps": 12,
        "decay": 0.6,
        "validations": 4,
        "keep": keep,
        "device": device,
        "precision": precision,
    }
    unbroken, record = fit(kind, options, **keywords)
    interrupt(kind, options, tmp_path, **keywords)
    taken = record_steps(monkeypatch)
    resumed, resumed_record = fit(kind, options, checkpoints=tmp_path, **keywords)
    assert taken == list(range(4, 12))
    assert same_weights(resumed, unbroken)
    assert (resumed_record.history, resumed_record.losses) == (record.history, record.losses)


@pytest.mark.parametrize("change", ["option", "recipe", "seed", "data", "code"])
def test_a_checkpoint_of_another_run_is_never_used(tmp_path, monkeypatch, change):
    code = tmp_path / "code" / "models" / "model.py"
    code.parent.mkdir(parents=True)
    code.write_text("a = 1")
    monkeypatch.setattr(checkpoint, "PACKAGE", tmp_path / "code")
    interrupt("swn_gcn", SWN, tmp_path)
    data = digits(40)
    data.images[-1, 0, 0, 0] = np.float16(0.5)
    if change == "code":
        code.write_text("a = 2")
    changed = {"recipe": {"learning_rate": 1e-3}, "seed": {"seed": 1}, "data": {"data": data}}.get(change, {})
    taken = record_steps(monkeypatch)
    fit("swn_gcn", {**SWN, "margin": 0.1} if change == "option" else SWN, checkpoints=tmp_path, **changed)
    assert taken[0] == 0


def test_a_full_disk_leaves_the_previous_checkpoint_whole(tmp_path, monkeypatch):
    interrupt("swn_gcn", SWN, tmp_path)
    (path,) = tmp_path.iterdir()
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(RotinvError, match=r"cannot write .* No space left"):
        patch.setattr(os, "fsync", full)
        fit("swn_gcn", SWN, checkpoints=tmp_path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == before


def test_a_write_that_was_killed_is_ignored(tmp_path):
    interrupt("swn_gcn", SWN, tmp_path)
    (path,) = tmp_path.iterdir()
    path.with_name(f"{path.name}.partial").write_bytes(path.read_bytes()[:100])
    assert same_weights(fit("swn_gcn", SWN, checkpoints=tmp_path)[0], fit("swn_gcn", SWN)[0])
