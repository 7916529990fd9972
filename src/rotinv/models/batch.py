"""One process's part of a training batch."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Batch:
    """Images and labels, with random numbers that do not depend on how many processes share the batch.

    Each process draws for the whole batch from the same generator state, and keeps its own rows.
    """

    images: Tensor
    labels: Tensor
    generator: torch.Generator
    rank: int = 0
    processes: int = 1

    def uniform(self, *shape: int) -> Tensor:
        """Numbers in [0, 1), of shape (images, *shape)."""
        rows = len(self.images) * self.processes
        return self.share(torch.rand(rows, *shape, generator=self.generator, device=self.images.device))

    def normal(self, *shape: int) -> Tensor:
        """Standard normal numbers, of shape (images, *shape)."""
        rows = len(self.images) * self.processes
        return self.share(torch.randn(rows, *shape, generator=self.generator, device=self.images.device))

    def share(self, rows: Tensor) -> Tensor:
        """This process's part of rows that every process holds."""
        return rows.tensor_split(self.processes)[self.rank]

    def gather(self, rows: Tensor) -> Tensor:
        """Every process's rows, in order. Gradients flow back to each."""
        if self.processes == 1:
            return rows
        from torch.distributed.nn.functional import all_gather

        return torch.cat(all_gather(rows.contiguous()))
