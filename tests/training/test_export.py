import numpy as np
import pytest
import torch

from marsight.networks.onboard import Deployed, GeneralEncoder, OnboardNetwork
from marsight.runtime.network import Network
from marsight.runtime.preprocessing import standardize
from marsight.training.onboard.packing import export
from marsight.training.quantization import with_rounded_weights
from tests import fakes


@pytest.fixture(scope="module")
def exported():
    torch.manual_seed(0)
    network = OnboardNetwork("mobilenetv4_conv_small", 16, 8, pretrained=False)
    for _ in range(30):  # so that batch norm has statistics, and the outputs depend on the picture
        network(torch.randn(2, 1, 64, 64))
    general = GeneralEncoder("mobilenetv4_conv_small", 8, pretrained=False)
    deployed = Deployed(network, general, torch.randn(9, 8)).eval()
    return deployed, Network(export(deployed))


@pytest.mark.parametrize("shape", [(256, 256), (96, 576)])  # a longer picture would be tiled
def test_the_graph_gives_the_networks_outputs_at_any_size(exported, shape):
    network, graph = exported
    grey = fakes.ground(shape=shape)
    outputs = graph.run(grey, 1)
    with torch.no_grad():
        embedding, terrain, cells, _ = network(torch.from_numpy(standardize(grey))[None, None])
    assert terrain[0, 0].std() > 0.01
    np.testing.assert_allclose(outputs.embedding, embedding[0], atol=2e-3)
    np.testing.assert_allclose(outputs.terrain, terrain[0], atol=2e-3)
    np.testing.assert_allclose(outputs.cells, cells[0], atol=2e-3)


def test_rounded_weights_lie_on_the_int8_grid_and_the_original_is_left_alone():
    torch.manual_seed(0)
    network = OnboardNetwork("mobilenetv4_conv_small", 16, 8, pretrained=False).eval()
    before = network.classify.weight.clone()
    rounded = with_rounded_weights(network, [torch.randn(2, 1, 64, 64) + 5])
    levels = rounded.classify.weight / rounded.classify.weight.abs().amax((1, 2, 3), True) * 64
    assert (levels - levels.round()).abs().max() < 1e-3
    assert torch.equal(network.classify.weight, before)
    assert rounded.encoder.bn1.running_mean.any() and not network.encoder.bn1.running_mean.any()
