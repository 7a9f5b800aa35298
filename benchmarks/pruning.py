"""What structured pruning could gain: the onboard network's time in int8 with fewer channels inside its blocks.

Time does not depend on the weights' values, so this is the most that any way of choosing channels can save.
"""

import tempfile
import time
from dataclasses import replace
from statistics import median

import torch
from inputs import KINDS, arguments, files, machine
from timm.models._efficientnet_blocks import UniversalInvertedResidual
from torch import nn

import marsight
from marsight.networks.onboard import Deployed, GeneralEncoder, OnboardNetwork
from marsight.training.onboard.packing import export
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.quantization import to_int8


def prune(network, share):
    """Keep the first channels of each block's wide middle, in multiples of 16."""
    for block in (module for module in network.modules() if isinstance(module, UniversalInvertedResidual)):
        kept = round(block.pw_exp.conv.out_channels * (1 - share) / 16) * 16
        for layer in (*block.pw_exp.modules(), *block.dw_mid.modules()):
            for name, values in (*layer.named_parameters(recurse=False), *layer.named_buffers(recurse=False)):
                if values.ndim:
                    setattr(layer, name, type(values)(values.data[:kept].clone()))
            if isinstance(layer, nn.Conv2d) and layer.groups > 1:
                layer.groups = kept
        block.pw_proj.conv.weight = nn.Parameter(block.pw_proj.conv.weight[:, :kept].clone())
    return network


def main():
    options, recipe = arguments(__doc__), OnboardRecipe.load("onboard")
    parts, learned = marsight.load().parts, recipe.learned_embedding
    with tempfile.TemporaryDirectory() as scratch:
        paths, models = files(next(iter(KINDS)), 200, options.data, scratch), {}
        pictures = [parts.preprocessing.picture(parts.preprocessing.read(path)) for path in paths[:4]]
        for share in (0, 0.25, 0.5):
            trained = prune(OnboardNetwork(recipe.backbone, recipe.width, learned), share)
            network = Deployed(trained, GeneralEncoder(recipe.backbone, recipe.embedding - learned), torch.eye(learned))
            models[share] = marsight.Model(replace(parts, graph=to_int8(export(network), pictures)), options.threads)
        times = {share: [] for share in models}
        for path in paths:
            for share, model in models.items():
                start = time.perf_counter()
                next(model.analyze(path))
                times[share].append(1000 * (time.perf_counter() - start))
    print(f"{machine()}\n\n| Channels removed | Graph | File to result |\n|---|---|---|")
    for share, model in models.items():
        print(f"| {share:.0%} | {len(model.parts.graph) / 1e6:.1f} MB | {median(times[share]):.2f} ms |")


if __name__ == "__main__":
    main()
