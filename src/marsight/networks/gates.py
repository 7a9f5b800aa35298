"""Squeeze-and-excitation gates (Hu et al., 2018), as the SE-ResNet-MTL paper puts them into a ResNet."""

from typing import Literal

from torch import Tensor, nn

Activation = Literal["relu", "gelu", "hardswish", "leaky-relu"]
ACTIVATIONS: dict[Activation, type[nn.Module]] = {
    "relu": nn.ReLU,
    "gelu": nn.GELU,
    "hardswish": nn.Hardswish,
    "leaky-relu": nn.LeakyReLU,
}
GateStart = Literal["random", "identity"]


class Gate(nn.Module):
    """Weighs each channel by what the means of all channels say.

    A `random` gate is the paper's, and starts by about halving its input. An `identity` gate departs from the paper:
    it spans 0 to 2 and starts at exactly 1, so a pretrained network is unchanged until the gate has learned something.
    """

    def __init__(self, channels: int, reduction: int, activation: Activation, start: GateStart) -> None:
        super().__init__()
        hidden = max(1, channels // reduction)
        self.squeeze = nn.AdaptiveAvgPool2d(1)
        self.reduce, self.expand = nn.Linear(channels, hidden), nn.Linear(hidden, channels)
        self.activation = ACTIVATIONS[activation]()
        self.top = 1 if start == "random" else 2
        if start == "identity":
            nn.init.zeros_(self.expand.weight)
            nn.init.zeros_(self.expand.bias)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.expand(self.activation(self.reduce(self.squeeze(features).flatten(1))))
        return features * (self.top * logits.sigmoid())[:, :, None, None]
