"""DRN-D-54, a dilated residual network (Yu, Koltun and Funkhouser, 2017)."""

from collections import OrderedDict

from torch import nn
from torchvision.models.resnet import Bottleneck

from marsight.networks.layers import convolution

_BLOCKS = (1, 1, 3, 4, 6, 3, 1, 1)
_CHANNELS = (16, 32, 256, 512, 1024, 2048, 512, 512)
_DILATIONS = (1, 1, 1, 1, 2, 4, 2, 1)
_STRIDES = (1, 2, 2, 2, 1, 1, 1, 1)
_RESIDUAL_LEVELS = range(3, 7)


def drn_d_54() -> nn.Sequential:
    """`level0` to `level8`, without the final linear layer."""
    levels, inputs = [convolution(3, _CHANNELS[0], 7)], _CHANNELS[0]
    for level, (blocks, outputs, dilation, stride) in enumerate(
        zip(_BLOCKS, _CHANNELS, _DILATIONS, _STRIDES, strict=True), 1
    ):
        if level in _RESIDUAL_LEVELS:
            shortcut = convolution(inputs, outputs, stride=stride)[:2]
            first = Bottleneck(inputs, outputs // 4, stride, shortcut, dilation=dilation)
            others = (Bottleneck(outputs, outputs // 4, dilation=dilation) for _ in range(blocks - 1))
            levels.append(nn.Sequential(first, *others))
        else:
            levels.append(convolution(inputs, outputs, 3, stride=stride, dilation=dilation))
        inputs = outputs
    return nn.Sequential(OrderedDict((f"level{number}", level) for number, level in enumerate(levels)))


def seed_from_resnet50(drn: nn.Sequential, resnet: nn.Module) -> None:
    """Levels 3 to 6 are ResNet-50's four stages, but for the two convolutions that read level 2.

    DRN's own ImageNet weights are on no model hub.
    """
    for level in _RESIDUAL_LEVELS:
        ours, theirs = drn[level].state_dict(), resnet.get_submodule(f"layer{level - 2}").state_dict()
        drn[level].load_state_dict({key: theirs[key] if theirs[key].shape == w.shape else w for key, w in ours.items()})
