"""The papers' image classifiers: a body that ends in one vector, and a linear head."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from timm.models.resnet import BasicBlock, Bottleneck
from torch import Tensor, nn
from torchvision.models import shufflenet_v2_x1_0

from marsight.errors import ModelError
from marsight.networks.dinov2 import dinov2_stages
from marsight.networks.gates import Gate
from marsight.networks.pretrained import RESNET50, create_backbone, fetching

Scope = Literal["head", "gates", "everything"]
"""What learns: the head, the head and the SE gates, or every weight."""


def _from_timm(name: str, pretrained: bool) -> tuple[dict[str, nn.Module], int]:
    network = create_backbone(name, pretrained=pretrained, num_classes=0)
    *stages, _classifier = network.named_children()
    return dict(stages), network.num_features


def _shufflenet(pretrained: bool) -> tuple[dict[str, nn.Module], int]:
    with fetching("shufflenetv2", "download.pytorch.org"):
        network = shufflenet_v2_x1_0(weights="DEFAULT" if pretrained else None, progress=False)
    *stages, _classifier = network.named_children()
    return dict(stages, global_pool=nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())), network.fc.in_features


BACKBONES: dict[str, Callable[[bool], tuple[dict[str, nn.Module], int]]] = {
    "resnet50": partial(_from_timm, RESNET50),
    "resnet18": partial(_from_timm, "resnet18.tv_in1k"),
    "mobilenetv2": partial(_from_timm, "mobilenetv2_100.ra_in1k"),
    "efficientnet-b0": partial(_from_timm, "efficientnet_b0.ra_in1k"),
    "shufflenetv2": _shufflenet,
    "dinov2": dinov2_stages,
}
"""Each gives its stages in the order in which they run, and the length of the vector that they end in."""


class Classifier(nn.Module):
    def __init__(self, body: nn.Sequential, head: nn.Linear) -> None:
        super().__init__()
        self.body, self.head = body, head

    @classmethod
    def on(cls, backbone: str, classes: int, *, pretrained: bool) -> "Classifier":
        stages, width = BACKBONES[backbone](pretrained)
        return cls(nn.Sequential(OrderedDict(stages)), nn.Linear(width, classes))

    def forward(self, inputs: Tensor) -> Tensor:
        logits: Tensor = self.head(self.body(inputs))
        return logits

    def add_gates(self, gate: Callable[[int], Gate]) -> None:
        """One in each residual block, just before the sum. `gate` makes it from the number of channels."""
        blocks: list[Any] = [block for block in self.modules() if isinstance(block, BasicBlock | Bottleneck)]
        if not blocks:
            raise ModelError("gates need a ResNet backbone; set gates to null")
        for block in blocks:
            block.se = gate(getattr(block, "bn3", block.bn2).num_features)

    def split(self, scope: Scope, first_stage: str | None = None) -> tuple[nn.Sequential, "Classifier"]:
        """Freeze all but `scope`, and all before `first_stage`.

        Gives the stages before the first weight that learns, whose output can be cached, and the rest. Both share
        their weights with this network.
        """
        names = [name for name, _ in self.body.named_children()]
        if first_stage not in (None, *names):
            raise ModelError(f'the backbone has no stage "{first_stage}"; it has {", ".join(names)}')
        self.body.requires_grad_(False)
        for module in self.body[names.index(first_stage) if first_stage else 0 :].modules():
            if scope == "everything" or (scope == "gates" and isinstance(module, Gate)):
                for weight in module.parameters(recurse=scope == "gates"):
                    weight.requires_grad_(True)
        learns = [any(weight.requires_grad for weight in stage.parameters()) for stage in self.body]
        if scope != "head" and not any(learns):
            raise ModelError(f'there are no weights to train as "{scope}"; add gates, or train the head')
        cut = [*learns, True].index(True)
        if not any(isinstance(stage, nn.Sequential) for stage in self.body[:cut]):
            cut = 0  # a stem alone: its output is larger than the picture, and costs next to nothing
        stages = list(self.body.named_children())
        return nn.Sequential(OrderedDict(stages[:cut])), Classifier(nn.Sequential(OrderedDict(stages[cut:])), self.head)
