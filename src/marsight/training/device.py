"""Where training runs, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn


def device_name() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def has_bfloat16() -> bool:
    """Emulated bfloat16 is many times slower than float32."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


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
