"""Where training runs, and in what precision."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import lightning
import torch
from torch import Tensor, nn

from marsight.errors import ModelError


def device_name() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def has_bfloat16() -> bool:
    """Emulated bfloat16 is many times slower than float32."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def in_precision(*, mixed: bool) -> torch.autocast:
    return torch.autocast(device_name(), torch.bfloat16, mixed and has_bfloat16())


def on_device(values: Tensor, network: nn.Module) -> Tensor:
    layout = torch.channels_last if values.ndim == 4 else torch.contiguous_format
    return values.to(next(network.parameters()).device, memory_format=layout)


def check_devices(devices: int, batch: int) -> None:
    if torch.cuda.is_available() and devices > torch.cuda.device_count():
        raise ModelError(f"{devices} devices were asked for, but there are {torch.cuda.device_count()} GPUs")
    if not 1 <= devices <= batch // 2:
        raise ModelError(f"devices must be from 1 to {batch // 2}, since they share each batch of {batch}")


def lightning_trainer(devices: int = 1, **options: Any) -> lightning.Trainer:
    """Several devices, or without a GPU several processes, are spawned under DDP."""
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    return lightning.Trainer(
        accelerator=device_name(),
        devices=devices,
        strategy="ddp_spawn" if devices > 1 else "auto",
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        **options,
    )


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Lightning warns that our loaders cannot resume and have no workers. They start at the right step themselves."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        yield


@contextmanager
def slow_layers_in_float32(network: nn.Module) -> Iterator[None]:
    """On a CPU, bfloat16 has no fast gradient for wide or strided depthwise convolutions: they take half of a step."""
    slow = [
        layer
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d) and layer.groups > 1 and (layer.kernel_size[0] > 3 or layer.stride[0] > 1)
    ]
    for layer in slow:
        vars(layer)["forward"] = partial(_in_float32, layer)
    try:
        yield
    finally:
        for layer in slow:
            del vars(layer)["forward"]


def _in_float32(layer: nn.Conv2d, inputs: Tensor) -> Tensor:
    if inputs.is_cuda:
        return nn.Conv2d.forward(layer, inputs)
    with torch.autocast("cpu", enabled=False):
        return nn.Conv2d.forward(layer, inputs.float()).to(inputs.dtype)
