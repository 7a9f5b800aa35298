"""From a float graph to an int8 one."""

import copy
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from marsight.arrays import Bytes, Floats
from marsight.runtime.preprocessing import to_input
from marsight.training.export import quietly
from marsight.training.stems import with_wide_stems

Network = TypeVar("Network", bound=nn.Module)
# The largest weight that `reduce_range` allows.
_WEIGHT_LEVELS = 64


def with_rounded_weights(network: Network, batches: Iterable[Tensor]) -> Network:
    """A copy whose weights int8 holds exactly. Its batch norms are measured anew, which undoes the rounding's bias."""
    rounded = copy.deepcopy(network)
    with torch.no_grad():
        for layer in rounded.modules():
            if isinstance(layer, nn.Conv2d):
                step = layer.weight.abs().amax((1, 2, 3), True).clamp(min=1e-12) / _WEIGHT_LEVELS
                layer.weight.copy_((layer.weight / step).round() * step)
    update_bn(batches, rounded)
    return rounded


class _Pictures(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Sequence[Bytes]) -> None:
        self._inputs = ({"image": to_input(picture)[None]} for picture in pictures)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._inputs, None)


def is_int8(graph: bytes) -> bool:
    return any(node.op_type in ("QLinearConv", "MatMulInteger") for node in onnx.load_from_string(graph).graph.node)


def int8_graphs(graph: bytes, pictures: Sequence[Bytes]) -> Iterator[tuple[str, bytes]]:
    """The ways to quantize that suit a graph, by name. Which is the fastest depends on the network and the CPU."""
    kinds = Counter(node.op_type for node in onnx.load_from_string(graph).graph.node)
    if kinds["MatMul"] > kinds["Conv"]:  # a transformer's few huge activations defeat any fixed range
        yield "dynamic", _quantized(graph, quantization.quantize_dynamic, op_types_to_quantize=["MatMul"])
        return
    yield "static", to_int8(graph, pictures)
    if kinds["Sigmoid"]:  # gates that are left in float cost two conversions each
        yield "static (gates too)", to_int8(graph, pictures, ("Sigmoid", "Mul"))


def to_int8(graph: bytes, pictures: Sequence[Bytes], also: Sequence[str] = ()) -> bytes:
    """Quantize statically, with ranges measured on real pictures."""
    small = _quantized(
        graph,
        quantization.quantize_static,
        calibration_data_reader=_Pictures(pictures),
        quant_format=quantization.QuantFormat.QOperator,
        op_types_to_quantize=["Conv", "Relu", "Clip", "Add", "Resize", "GlobalAveragePool", *also],
        nodes_to_exclude=_after_last_convolution(onnx.load_from_string(graph)),
        activation_type=quantization.QuantType.QUInt8,
        # The mean of the pictures' ranges, not their extremes, which leave few levels for ordinary values.
        extra_options={"CalibMovingAverage": True},
    )
    return with_wide_stems(small)


def _quantized(graph: bytes, quantize: Callable[..., None], **options: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder, quietly():
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        source.write_bytes(graph)
        # x86 without VNNI sums pairs of products in 16 bits, which 8-bit weights would saturate.
        quantize(
            source, target, weight_type=quantization.QuantType.QInt8, per_channel=True, reduce_range=True, **options
        )
        return target.read_bytes()


def _after_last_convolution(model: onnx.ModelProto) -> list[str]:
    """The nodes that feed no convolution. They stay in float, so that interpolated logits are not rounded again."""
    needed: set[str] = set()
    tail = []
    for node in reversed(model.graph.node):
        if node.op_type == "Conv" or needed.intersection(node.output):
            needed.update(node.input)
        else:
            tail.append(node.name)
    return tail
