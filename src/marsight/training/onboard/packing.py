"""A trained onboard network becomes a float graph and an int8 one."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from marsight.arrays import Bytes
from marsight.networks.onboard import Deployed, GeneralEncoder, OnboardNetwork
from marsight.progress import Track
from marsight.runtime.preprocessing import to_input
from marsight.training.export import to_onnx
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.quantization import to_int8, with_rounded_weights

_CALIBRATION_PICTURES = 128
_BATCH = 32


def export(network: Deployed) -> bytes:
    return to_onnx(network, (1, 256, 320), list(Deployed.OUTPUTS), any_size=True)


def to_graphs(
    network: OnboardNetwork, recipe: OnboardRecipe, pictures: Sequence[Bytes], batches: Iterable[Tensor], track: Track
) -> tuple[bytes, bytes]:
    """`pictures` are the training frames, and `batches` some of their augmented views."""
    torch.manual_seed(recipe.seed)
    general = GeneralEncoder(recipe.backbone, recipe.embedding - recipe.learned_embedding, pretrained=recipe.pretrained)
    general.fit(_over(pictures, lambda image: general.features(image).mean((2, 3)), track))
    order = np.random.default_rng(recipe.seed).permutation(len(pictures))
    chosen = [pictures[index] for index in order[:_CALIBRATION_PICTURES]]
    learned = _over(chosen, lambda image: network(image).embedding, track)
    rounded = Deployed(with_rounded_weights(network, batches), general, learned)
    return export(Deployed(network, general, learned)), to_int8(export(rounded), chosen)


@torch.no_grad()
def _over(pictures: Sequence[Bytes], run: Callable[[Tensor], Tensor], track: Track) -> Tensor:
    starts = track(range(0, len(pictures), _BATCH), "Measuring features")
    batches = (np.stack([to_input(picture) for picture in pictures[start : start + _BATCH]]) for start in starts)
    return torch.cat([run(torch.from_numpy(batch).contiguous(memory_format=torch.channels_last)) for batch in batches])
