"""Rewrite an int8 graph's first convolutions into a form that gives the same numbers several times sooner.

ONNX Runtime's fast int8 kernel needs four input channels or more, and a picture has one or three. So four pixels of a
row are read as the channels of one, and the convolution gives the two pixels that they make as the channels of one.
With channels last in memory, neither step moves a byte.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from marsight.arrays import Samples

_PIXELS, _STRIDE = 4, 2
_WEIGHTS, _BY_OUTPUT_CHANNEL = 3, (4, 5, 8)  # among a QLinearConv's inputs


def with_wide_stems(graph: bytes) -> bytes:
    """For pictures whose width is a multiple of four."""
    model = onnx.load_from_string(graph)
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes = [new for node in model.graph.node for new in _widened(node, constants)]
    used = {name for node in nodes for name in node.input}
    del model.graph.node[:], model.graph.initializer[:]
    model.graph.node.extend(nodes)
    model.graph.initializer.extend(numpy_helper.from_array(v, name) for name, v in constants.items() if name in used)
    return bytes(model.SerializeToString())


def _widened(node: onnx.NodeProto, constants: dict[str, Samples]) -> Iterator[onnx.NodeProto]:
    """The nodes that take this one's place. Their constants are added to `constants`."""
    if not _is_stem(node, constants):
        yield node
        return
    inputs, name = list(node.input), f"{node.output[0]}_wide"
    outputs, channels, side, _ = constants[inputs[_WEIGHTS]].shape
    changed = {at: np.tile(constants[inputs[at]], _PIXELS // _STRIDE) for at in _BY_OUTPUT_CHANNEL if at < len(inputs)}
    changed[_WEIGHTS] = _wide_weights(constants[inputs[_WEIGHTS]])
    for at, values in changed.items():
        inputs[at] = f"{name}_{at}"
        constants[inputs[at]] = values
    yield from _regrouped(inputs[0], f"{name}_in", _PIXELS * channels, constants)
    pads = [side // 2, 1, side // 2, changed[_WEIGHTS].shape[3] - 2]
    yield helper.make_node("QLinearConv", [f"{name}_in", *inputs[1:]], [name], strides=[_STRIDE, 1], pads=pads)
    yield from _regrouped(name, node.output[0], outputs, constants)


def _is_stem(node: onnx.NodeProto, constants: dict[str, Samples]) -> bool:
    if node.op_type != "QLinearConv":
        return False
    _, channels, side, across = constants[node.input[_WEIGHTS]].shape
    expected = {"group": 1, "strides": [_STRIDE] * 2, "dilations": [1, 1], "pads": [side // 2] * 4}
    given: dict[str, Any] = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
    return channels < _PIXELS and side == across and side in (3, 5, 7) and given | expected == given


def _wide_weights(weights: Samples) -> Samples:
    """Each output pixel has the old kernel at its own place among zeros, from one wide pixel to the left."""
    outputs, channels, side, _ = weights.shape
    first = _PIXELS - side // 2
    cells = -(-(first + _STRIDE + side) // _PIXELS)
    wide = np.zeros((_PIXELS // _STRIDE, outputs, channels, side, cells * _PIXELS), weights.dtype)
    for pixel, kernel in enumerate(wide):
        kernel[..., first + _STRIDE * pixel :][..., :side] = weights
    by_cell = wide.reshape(-1, channels, side, cells, _PIXELS).transpose(0, 4, 1, 2, 3)
    return np.ascontiguousarray(by_cell).reshape(-1, _PIXELS * channels, side, cells)


def _regrouped(source: str, target: str, channels: int, constants: dict[str, Samples]) -> list[onnx.NodeProto]:
    """Read each row as pixels of this many channels. The runtime's own change of layout cancels the transposes."""
    constants[f"{target}_shape"] = np.array([0, 0, -1, channels], np.int64)
    return [
        helper.make_node("Transpose", [source], [f"{target}_last"], perm=[0, 2, 3, 1]),
        helper.make_node("Reshape", [f"{target}_last", f"{target}_shape"], [f"{target}_regrouped"]),
        helper.make_node("Transpose", [f"{target}_regrouped"], [target], perm=[0, 3, 1, 2]),
    ]
