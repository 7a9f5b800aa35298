import copy

import pytest
import timm
import torch

from marsight import ModelError
from marsight.networks.classifier import BACKBONES, Classifier
from marsight.networks.cost import Cost
from marsight.networks.gates import ACTIVATIONS, Gate
from tests import tiny


def gated(network, start, activation="relu"):
    network.add_gates(lambda channels: Gate(channels, 16, activation, start))
    return network


@pytest.fixture
def network(monkeypatch):
    monkeypatch.setitem(BACKBONES, "tiny", tiny.backbone)
    torch.manual_seed(0)
    return Classifier.on("tiny", 5, pretrained=False).eval()


@pytest.mark.parametrize("backbone", BACKBONES)
def test_every_backbone_answers_each_picture_alone_and_can_be_cached(backbone):
    network, pictures = Classifier.on(backbone, 3, pretrained=False).eval(), torch.randn(2, 3, 64, 64)
    frozen, head = network.split("head")
    assert [name for name, weight in network.named_parameters() if weight.requires_grad] == ["head.weight", "head.bias"]
    assert frozen(pictures).shape == (2, head.head.in_features)
    torch.testing.assert_close(head(frozen(pictures[:1])), network(pictures)[:1], atol=1e-4, rtol=1e-4)


def test_a_backbones_stages_in_a_row_are_the_network():
    torch.manual_seed(0)
    ours = Classifier.on("efficientnet-b0", 3, pretrained=False).train()
    theirs = timm.create_model("efficientnet_b0", num_classes=0).train()
    theirs.load_state_dict(ours.body.state_dict())
    pictures = torch.randn(2, 3, 64, 64)
    torch.testing.assert_close(ours.body(pictures), theirs(pictures))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_se_resnet50_has_the_papers_size(activation):
    with torch.device("meta"):
        cost = Cost.of(gated(Classifier.on("resnet50", 5, pretrained=False), "random", activation), 224)
    assert (cost.parameters, round(cost.operations / 1e9, 2)) == (26_049_269, 4.14)
    assert round(cost.multiply_adds / 1e9, 2) == 4.09


def test_identity_gates_leave_a_network_as_it_was_and_random_ones_do_not(network):
    pictures = torch.randn(2, 3, 64, 64)
    assert torch.equal(gated(copy.deepcopy(network), "identity")(pictures), network(pictures))
    assert not torch.allclose(gated(copy.deepcopy(network), "random")(pictures), network(pictures), atol=1e-3)


def test_only_what_a_scope_names_learns_and_all_before_it_is_cached(network):
    frozen, rest = gated(network, "identity").split("gates", "layer3")
    learning = {name.split(".se.")[0] for name, weight in network.named_parameters() if weight.requires_grad}
    assert learning == {"body.layer3.0", "body.layer4.0", "head.weight", "head.bias"}
    assert [name for name, _ in frozen.named_children()][-1] == "layer2"
    pictures = torch.randn(2, 3, 64, 64)
    assert torch.equal(rest(frozen(pictures)), network(pictures))


def test_a_scope_or_stage_that_is_not_there_is_named(network):
    with pytest.raises(ModelError, match="add gates"):
        network.split("gates")
    with pytest.raises(ModelError, match='no stage "layer9"'):
        network.split("everything", "layer9")
    with pytest.raises(ModelError, match="need a ResNet"):
        gated(Classifier.on("mobilenetv2", 5, pretrained=False), "random")
