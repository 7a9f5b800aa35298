"""Networks small enough for tests, in place of those with pretrained weights."""

from functools import partial

from timm.models.resnet import BasicBlock, ResNet
from torch import nn

from marsight.networks import classifier, deeplab


def resnet():
    """No narrower: with 8 channels, a strided 1x1 convolution's backward pass corrupts the heap (torch 2.14, CPU)."""
    return ResNet(
        BasicBlock, (1, 1, 1, 1), 0, channels=(32, 32, 32, 32), stem_type="deep", stem_width=16, zero_init_last=False
    )


def backbone(_pretrained, last="layer4"):
    *stages, _classifier = resnet().named_children()
    return {name.replace("layer4", last): stage for name, stage in stages}, 32


class Body(nn.Module):
    def __init__(self):
        super().__init__()
        self.low = nn.Conv2d(3, 8, 4, 4)

    def forward(self, image):
        low = self.low(image)
        return low, nn.functional.avg_pool2d(low, 4)


def install(setitem):
    for name in classifier.BACKBONES:
        setitem(classifier.BACKBONES, name, partial(backbone, last="block7" if name == "dinov2" else "layer4"))
    for name in deeplab.BASES:
        setitem(deeplab.BASES, name, lambda *_: deeplab.Base(Body(), nn.Identity(), (8, 8)))
