"""From a torch network to an ONNX graph."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn


@contextmanager
def quietly() -> Iterator[None]:
    """The exporter and the quantizer advise on matters that do not apply here."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)


def to_onnx(network: nn.Module, shape: tuple[int, int, int], outputs: list[str], *, any_size: bool = False) -> bytes:
    """For one picture of `shape`. With `any_size`, height and width stay free in multiples of 32, for panoramas."""
    sides = {2: 32 * torch.export.Dim("rows", min=2, max=512), 3: 32 * torch.export.Dim("columns", min=2, max=512)}
    with quietly():
        program = torch.onnx.export(
            network.eval(),
            (torch.zeros(1, *shape),),
            input_names=["image"],
            output_names=outputs,
            dynamic_shapes=[sides] if any_size else None,
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    # The exporter notes the source file and line of every node, which would publish the trainer's paths.
    body = graph.graph
    parts: list[Any] = [graph, body, *body.node, *body.value_info, *body.input, *body.output, *body.initializer]
    for part in parts:
        del part.metadata_props[:]
    return bytes(graph.SerializeToString())
