"""What a network costs, counted and not timed."""

import copy
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode


@dataclass(frozen=True)
class Cost:
    parameters: int
    multiply_adds: int
    """Of the convolutions and linear layers, for one picture."""
    operations: int
    """Those, plus four for each value of a batch norm and one for each value pooled. Counted so, SE-ResNet50 has the
    paper's 4.14 G "FLOPs"."""

    @classmethod
    def of(cls, network: nn.Module, side: int) -> Self:
        shapes_only = copy.deepcopy(network).eval().to("meta")
        others = []

        def count(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
            others.append(inputs[0].numel() * (4 if isinstance(layer, nn.BatchNorm2d) else 1))

        for layer in shapes_only.modules():
            if isinstance(layer, nn.BatchNorm2d | nn.AdaptiveAvgPool2d):
                layer.register_forward_pre_hook(count)
        with FlopCounterMode(display=False) as counter:
            shapes_only(torch.zeros(1, 3, side, side, device="meta"))
        products = counter.get_total_flops() // 2
        return cls(sum(weight.numel() for weight in network.parameters()), products, products + sum(others))
