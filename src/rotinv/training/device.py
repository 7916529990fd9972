"""Where, and in which precision, a model runs."""

import ctypes
import os
import platform
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

import torch

from rotinv.errors import RotinvError
from rotinv.settings import Settings, bounded


@dataclass(frozen=True)
class Hardware(Settings):
    """Settings that suit a machine. No stage depends on them, so a shared result stays valid on another."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    #: For each process, or null for every core.
    threads: int | None = bounded(None, ge=1)
    #: More than one trains under torchrun, with a GPU for each.
    processes: int = bounded(1, ge=1)
    checkpoint_seconds: float = bounded(30.0, ge=0)


@dataclass(frozen=True)
class Device:
    torch_device: torch.device
    precision: Literal["float32", "bfloat16", "float16"]

    @classmethod
    def choose(cls, hardware: Hardware) -> "Device":
        if hardware.threads:
            torch.set_num_threads(hardware.threads)
        if hardware.device == "cuda" and not torch.cuda.is_available():
            raise RotinvError(
                "the device is set to cuda, but PyTorch finds no CUDA GPU here; use auto or cpu"
            )
        if hardware.device == "cpu" or not torch.cuda.is_available():
            keep_freed_memory()
            device = torch.device("cpu")
        else:
            device = _own_gpu()
        return cls(device, _fastest_precision(device) if hardware.precision == "auto" else hardware.precision)

    @property
    def dtype(self) -> torch.dtype:
        return getattr(torch, self.precision)

    @property
    def is_gpu(self) -> bool:
        return self.torch_device.type == "cuda"

    @property
    def name(self) -> str:
        if self.is_gpu:
            return torch.cuda.get_device_name(self.torch_device)
        threads = torch.get_num_threads()
        return f"{torch.cpu.get_capabilities()['cpu_name']}, {threads} thread{'s' * (threads > 1)}"

    def autocast(self) -> torch.autocast:
        half = self.precision != "float32"
        # A CUDA graph cannot hold autocast's cached weights.
        return torch.autocast(
            self.torch_device.type, self.dtype if half else None, enabled=half, cache_enabled=not self.is_gpu
        )


def repeatable_kernels() -> AbstractContextManager[None]:
    """Keeps cuDNN to kernels that give the same bits each time, and float32 to its full precision."""
    return torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False)


def _own_gpu() -> torch.device:
    index = int(os.environ.get("LOCAL_RANK", torch.cuda.current_device()))
    if index >= torch.cuda.device_count():
        raise RotinvError(f"hardware.processes is more than the {torch.cuda.device_count()} GPUs here")
    major, minor = torch.cuda.get_device_capability(index)
    built_for = [int(number) for number in re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))]
    if 10 * major + minor < min(built_for, default=0):
        raise RotinvError(
            f"this build of PyTorch has no kernels for the {torch.cuda.get_device_name(index)}: "
            "install a build for CUDA 12.6, or set the device to cpu"
        )
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def _fastest_precision(device: torch.device) -> Literal["float32", "bfloat16", "float16"]:
    """Emulated bfloat16 is slower than float32, so ask for the instructions."""
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    capabilities = torch.cpu.get_capabilities()
    return "bfloat16" if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else "float32"


def keep_freed_memory() -> None:
    """glibc hands large blocks back at once, and each step would then fault its activations in anew."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)
