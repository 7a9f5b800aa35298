import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from torch import nn

from marsight.training import quantization
from marsight.training.export import to_onnx
from marsight.training.stems import with_wide_stems
from tests import fakes


@pytest.mark.parametrize(("channels", "kernel", "bias"), [(1, 3, True), (3, 3, False), (1, 5, True), (3, 7, True)])
def test_a_wide_stem_gives_the_same_numbers_to_the_last_bit(monkeypatch, channels, kernel, bias):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv2d(channels, 8, kernel, 2, kernel // 2, bias=bias), nn.ReLU(), nn.Conv2d(8, 4, 1))
    picture = (fakes.ground if channels == 1 else fakes.colour)(shape=(64, 96))
    monkeypatch.setattr(quantization, "with_wide_stems", lambda graph: graph)
    plain = quantization.to_int8(to_onnx(network, (channels, 64, 96), ["terrain"]), [picture])
    wide = with_wide_stems(plain)
    assert "Reshape" in {node.op_type for node in onnx.load_from_string(wide).graph.node}
    image = {"image": np.random.default_rng(0).standard_normal((1, channels, 64, 96), np.float32)}
    before, after = (onnxruntime.InferenceSession(graph).run(None, image)[0] for graph in (plain, wide))
    assert before.std() > 0 and np.array_equal(before, after)
