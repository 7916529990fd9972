"""One optimisation step, which never waits for the device."""

import numpy as np
import torch
from torch import Tensor

from rotinv.errors import RotinvError
from rotinv.models.base import Model, Terms
from rotinv.models.batch import Batch
from rotinv.training import distributed
from rotinv.training.device import Device
from rotinv.training.muon import Muon
from rotinv.training.recipe import Recipe

# Libraries choose kernels and allocate state in the first steps, which a graph must not record.
STEPS_BEFORE_RECORDING = 3
ORDER, NOISE = 0, 1


class Stepper:
    """Trains `model` on `images`, both on the device.

    A step's batch and noise follow from the seed and the step's number alone, so a run can resume anywhere.
    """

    def __init__(
        self, model: Model, recipe: Recipe, images: Tensor, labels: Tensor, seed: int, device: Device
    ) -> None:
        self.model, self.recipe, self.device, self.seed = model, recipe, device, seed
        self.images, self.labels = images, labels
        self.steps, self.batch_size = recipe.steps_for(len(images)), recipe.batch_for(len(images))
        if self.batch_size % distributed.processes():
            raise RotinvError(
                f"a batch of {self.batch_size} images cannot be split evenly over {distributed.processes()} "
                "processes; change batch_size or hardware.processes"
            )
        self.parallel_model = distributed.parallelise(model)
        self.optimizers = _build_optimizers(model, recipe, device)
        self.peak_rates = [float(optimizer.param_groups[0]["lr"]) for optimizer in self.optimizers]
        # Losses are sums over pixels, so gradients are large already.
        self.scaler = torch.amp.GradScaler(
            device.torch_device.type, init_scale=256.0, enabled=device.precision == "float16"
        )
        self.generator = torch.Generator(device.torch_device)
        self.rows = labels.new_zeros(self.batch_size // distributed.processes(), dtype=torch.long)
        self._order: tuple[int, Tensor] | None = None
        self._recorded: tuple[torch.cuda.CUDAGraph, Terms] | None = None
        self._unrecorded_steps = 0
        self._records = device.is_gpu and model.graphable and distributed.processes() == 1

    def take(self, step: int) -> Terms:
        """Returns the loss terms, which the next step may overwrite."""
        if self.model.advance(step / self.steps):
            self._recorded, self._unrecorded_steps = None, 0
        self.rows.copy_(self._batch_rows(step).chunk(distributed.processes())[distributed.rank()])
        self._reseed(NOISE, step)
        for optimizer, peak in zip(self.optimizers, self.peak_rates, strict=True):
            optimizer.param_groups[0]["lr"].fill_(peak * self.recipe.rate_factor(step, self.steps))
        if not self._records or self._unrecorded_steps < STEPS_BEFORE_RECORDING:
            self._unrecorded_steps += 1
            return self._update()
        if self._recorded is None:
            graph = torch.cuda.CUDAGraph()
            graph.register_generator_state(self.generator)
            with torch.cuda.graph(graph):
                self._recorded = graph, self._update()
            self._reseed(NOISE, step)
        graph, terms = self._recorded
        graph.replay()
        return terms

    def _update(self) -> Terms:
        self.model.zero_grad()
        images, labels = self.images[self.rows].float(), self.labels[self.rows]
        batch = Batch(images, labels, self.generator, distributed.rank(), distributed.processes())
        with self.device.autocast():
            terms = self.parallel_model(batch)
        self.scaler.scale(terms["loss"]).backward()
        for optimizer in self.optimizers:
            self.scaler.step(optimizer)
        self.scaler.update()
        return {name: value.detach() for name, value in terms.items()}

    def _reseed(self, stream: int, index: int) -> None:
        self.generator.manual_seed(
            int(np.random.SeedSequence([self.seed, stream, index]).generate_state(1)[0])
        )

    def _batch_rows(self, step: int) -> Tensor:
        """Batches are cut from one shuffled epoch after another, so all have one size and none is dropped."""
        epoch, start = divmod(step * self.batch_size, len(self.images))
        if self._order is None or self._order[0] != epoch:
            self._order = epoch, torch.cat([self._shuffled(epoch), self._shuffled(epoch + 1)])
        return self._order[1][start : start + self.batch_size]

    def _shuffled(self, epoch: int) -> Tensor:
        self._reseed(ORDER, epoch)
        return torch.randperm(len(self.images), generator=self.generator, device=self.images.device)

    def state(self) -> dict[str, Tensor]:
        """All that the next step depends on, by name."""
        state = {f"model/{name}": tensor for name, tensor in self.model.state_dict().items()}
        for number, optimizer in enumerate(self.optimizers):
            for index, values in optimizer.state_dict()["state"].items():
                state |= {f"optimizer{number}/{index}/{name}": value for name, value in values.items()}
        scaler = self.scaler.state_dict()
        return state | {f"scaler/{name}": torch.tensor(value) for name, value in scaler.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        self.model.load_state_dict(section(state, "model"))
        for number, optimizer in enumerate(self.optimizers):
            for index, weight in enumerate(optimizer.param_groups[0]["params"]):
                for name, value in section(state, f"optimizer{number}/{index}").items():
                    # Fused Adam needs its moments in their weight's memory layout.
                    like = torch.empty_like(weight) if value.ndim else weight.new_empty(())
                    optimizer.state[weight][name] = like.copy_(value)
        self.scaler.load_state_dict({name: value.item() for name, value in section(state, "scaler").items()})


def section(tensors: dict[str, Tensor], name: str) -> dict[str, Tensor]:
    return {
        key.removeprefix(f"{name}/"): value for key, value in tensors.items() if key.startswith(f"{name}/")
    }


def _build_optimizers(model: Model, recipe: Recipe, device: Device) -> list[torch.optim.Optimizer]:
    def rate(value: float) -> Tensor:
        # A tensor, so that a recorded step reads the schedule's current value.
        return torch.tensor(value, device=device.torch_device)

    hidden = model.hidden_weights() if recipe.optimizer == "muon" else []
    others = [weight for weight in model.parameters() if not any(weight is taken for taken in hidden)]
    betas = (0.9, recipe.adam_beta2)
    adam = torch.optim.Adam(others, rate(recipe.learning_rate), betas, fused=True, capturable=device.is_gpu)
    if not hidden:
        return [adam]
    muon = Muon(
        hidden, rate(recipe.muon_learning_rate), recipe.muon_momentum, recipe.muon_weight_decay, device.dtype
    )
    return [adam, muon]
