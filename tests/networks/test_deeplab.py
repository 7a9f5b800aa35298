import numpy as np
import pytest
import timm
import torch
from torch import nn

from marsight.networks.deeplab import BASES, DeepLab
from marsight.networks.drn import drn_d_54, seed_from_resnet50
from marsight.networks.hybrid import to_codes
from marsight.runtime.terrain import TerrainSettings, classify


@pytest.mark.parametrize(
    ("base", "stride", "rates"),
    [(base, 8, [12, 24, 36]) for base in BASES] + [(base, 16, [6, 12, 18]) for base in BASES if base != "drn"],
)
def test_every_base_gives_deeplab_as_published(base, stride, rates):
    with torch.device("meta"):
        network, picture = DeepLab(base, stride, pretrained=False).eval(), torch.zeros(1, 3, 96, 160)
    low, high = network.body(picture)
    assert (low.shape[2:], high.shape[2:]) == ((24, 40), (96 // stride, 160 // stride))
    assert [branch[0].dilation[0] for branch in network.pyramid[1:]] == rates
    decoder = [layer.weight.shape for layer in network.refine.modules() if isinstance(layer, nn.Conv2d)]
    assert decoder == [(256, 256 + 48, 3, 3), (256, 256, 3, 3)]
    assert network(picture).shape == (1, 5, 96, 160)


def test_drn_d_54_has_its_published_size():
    with torch.device("meta"):
        assert sum(weight.numel() for weight in drn_d_54().parameters()) == 35_296_176


def test_drn_takes_every_weight_of_resnet50_that_fits():
    drn, resnet = drn_d_54(), timm.create_model("resnet50")
    seed_from_resnet50(drn, resnet)
    unmatched = [
        (level, key)
        for level in range(3, 7)
        for key, weight in drn[level].state_dict().items()
        if not torch.equal(weight, resnet.get_submodule(f"layer{level - 2}").state_dict()[key])
    ]
    assert unmatched == [(3, "0.conv1.weight"), (3, "0.downsample.0.weight")]


def test_the_hybrid_reads_the_mask_that_the_runtime_gives():
    logits, settings = np.random.default_rng(0).normal(0, 3, (5, 40, 40)).astype(np.float32), TerrainSettings()
    codes = to_codes(torch.from_numpy(logits)[None], settings.terrain_cut)[0].numpy()
    assert set(np.unique(codes)) == {0, 1, 2, 3, 255}
    assert (codes == classify(logits, settings)).all()
