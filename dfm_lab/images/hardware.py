"""The device, its precision and its memory, and the other processes of a launch by torchrun."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta

import torch
from torch import Tensor, distributed

from dfm_lab.errors import SettingsError
from dfm_lab.flow.devices import usable_device

PATIENCE = timedelta(hours=2)
"""One machine of a launch may still be encoding its pictures long after another is ready."""


def best_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA, MPS or the CPU."""
    if torch.cuda.is_available():
        return usable_device(name or f"cuda:{os.environ.get('LOCAL_RANK', 0)}")
    return usable_device(name or ("mps" if torch.backends.mps.is_available() else "cpu"))


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{torch.get_num_threads()} of the CPU's threads" if device.type == "cpu" else device.type.upper()


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def precision(device: torch.device, fast: bool) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16) if fast and has_bfloat16(device) else nullcontext()


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """For what draws from torch's global random state, which is put back afterwards."""
    others = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(others, device_type=device.type):
        torch.default_generator.manual_seed(seed)
        if others:
            torch.get_device_module(device).manual_seed(seed)
        yield


@contextmanager
def memory_advice(advice: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        signs = ("out of memory", "allocate memory", "not enough memory", "ALLOC_FAILED")
        if not isinstance(error, MemoryError) and not any(sign in str(error) for sign in signs):
            raise
        raise SettingsError(f"The device ran out of memory. {advice}") from None


class Crew:
    """The processes that train one model together. Alone, each call does nothing."""

    def __init__(self) -> None:
        self.rank, self.size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))

    @property
    def leads(self) -> bool:
        return self.rank == 0

    @contextmanager
    def assembled(self, device: torch.device) -> Iterator[None]:
        joins = self.size > 1 and not distributed.is_initialized()
        if device.type == "cuda" and joins:
            torch.cuda.set_device(device)
        if joins:
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE)
        try:
            yield
        finally:
            if joins:
                distributed.destroy_process_group()

    def average(self, tensors: list[Tensor]) -> None:
        if self.size > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            distributed.all_reduce(flat)
            for tensor, total in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
                tensor.copy_(total.view(tensor.shape) / self.size)

    @torch.no_grad()
    def follow_leader(self, tensors: Sequence[Tensor]) -> None:
        for tensor in tensors if self.size > 1 else ():
            plain = tensor.contiguous()
            distributed.broadcast(plain, 0)
            tensor.copy_(plain)
