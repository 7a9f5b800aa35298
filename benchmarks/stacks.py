"""The papers' three networks as two baselines, from file to full result. Their weights are random: timing is the same.

Both get marsight's own shortcuts where those apply: one reduced decoding a file, and a nearest-neighbour mask.
"""

import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import onnxruntime
import timm
import torch
from PIL import Image
from torch import nn
from torch.nn import functional

from marsight.runtime.terrain import resize_codes

MEAN, SPREAD = np.float32([123.7, 116.3, 103.5]), np.float32([58.4, 57.1, 57.4])
MASK_COLOURS = np.uint8([[0, 0, 0], [0, 0, 128], [128, 128, 0], [128, 0, 0]])
BATCH = 8


def block(inputs, outputs, kernel=1, dilation=1):
    spatial = [nn.Conv2d(inputs, inputs, kernel, 1, dilation, dilation, inputs, bias=False)] if kernel == 3 else []
    mixing = nn.Conv2d(inputs, outputs, 1, bias=False)
    return nn.Sequential(*spatial, mixing, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class DeepLabV3Plus(nn.Module):
    """Chen et al. (2018), at output stride 16 and with separable convolutions: the fastest of its forms."""

    def __init__(self, base):
        super().__init__()
        self.base = timm.create_model(base, features_only=True, out_indices=(1, 4), output_stride=16)
        low, high = self.base.feature_info.channels()
        self.branches = nn.ModuleList([block(high, 256), *(block(high, 256, 3, rate) for rate in (6, 12, 18))])
        self.pooled = nn.Sequential(nn.AdaptiveAvgPool2d(1), block(high, 256))
        self.merge, self.skip = block(5 * 256, 256), block(low, 48)
        self.decode = nn.Sequential(block(304, 256, 3), block(256, 256, 3), nn.Conv2d(256, 4, 1))

    def forward(self, image):
        low, high = self.base(image)
        context = [branch(high) for branch in self.branches] + [self.pooled(high).expand(-1, -1, *high.shape[2:])]
        context = functional.interpolate(self.merge(torch.cat(context, 1)), low.shape[2:], mode="bilinear")
        logits = self.decode(torch.cat([context, self.skip(low)], 1))
        return functional.interpolate(logits, image.shape[2:], mode="bilinear")


def networks(base):
    """(network, side) for the scene, the terrain and the area."""
    stack = [
        (timm.create_model("seresnet50", num_classes=5), 224),
        (DeepLabV3Plus(base), 256),
        (timm.create_model("efficientnet_b0", num_classes=3), 224),
    ]
    # Under random weights, activations fade into subnormal numbers, which are slow. Real batch statistics prevent that.
    for network, side in stack:
        for module in network.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.momentum = 1
                nn.init.uniform_(module.weight, 0.5, 1)
        with torch.no_grad():
            network(torch.randn(4, 3, side, side))
    return [(network.eval(), side) for network, side in stack]


def as_input(images, side):
    pixels = np.stack([np.asarray(image.resize((side, side), Image.Resampling.BILINEAR)) for image in images])
    return np.ascontiguousarray(((pixels - MEAN) / SPREAD).transpose(0, 3, 1, 2))


def answer(paths, scene, terrain, area):
    shapes, images = [], []
    for path in paths:
        with Image.open(path) as image:
            shapes.append(image.size[::-1])
            image.draft("RGB", (256, 256))
            images.append(image.convert("RGB").resize((256, 256), Image.Resampling.BILINEAR, reducing_gap=2))
    scenes = scene(as_input(images, 224)).argmax(1)
    codes = terrain(as_input(images, 256)).argmax(1).astype(np.uint8)
    areas = area(as_input([Image.fromarray(MASK_COLOURS[mask]) for mask in codes], 224)).argmax(1)
    return list(zip(scenes, map(resize_codes, codes, shapes), areas, strict=True))


def in_batches(paths, runners):
    remaining = iter(paths)
    while batch := list(islice(remaining, BATCH)):
        answer(batch, *runners)


class EagerStack:
    """What the papers ask for: SE-ResNet50, DeepLabV3+ on ResNet-50 and EfficientNet-B0, in PyTorch."""

    def __init__(self, threads):
        torch.set_num_threads(threads)
        self.runners = [self._runner(network) for network, _ in networks("resnet50")]
        self.bulk_ways = [lambda paths: in_batches(paths, self.runners), lambda paths: list(map(self.one, paths))]

    @staticmethod
    def _runner(network):
        return torch.inference_mode()(lambda inputs: network(torch.from_numpy(inputs)).numpy())

    def one(self, path):
        return answer([path], *self.runners)


class OnnxStack:
    """What a careful engineer would make of them: the same on ONNX Runtime, with MobileNetV2 as DeepLab's base."""

    def __init__(self, threads):
        graphs = [self._export(network, side) for network, side in networks("mobilenetv2_100")]
        self.runners, single = ([self._runner(graph, count) for graph in graphs] for count in (threads, 1))

        def a_frame_to_each_thread(paths):
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(lambda path: answer([path], *single), paths))

        self.bulk_ways = [lambda paths: in_batches(paths, self.runners), a_frame_to_each_thread]

    @staticmethod
    def _export(network, side):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            example = (torch.zeros(2, 3, side, side),)
            shapes = [{0: torch.export.Dim("batch", max=BATCH)}]
            program = torch.onnx.export(network, example, input_names=["x"], dynamic_shapes=shapes, verbose=False)
        return program.model_proto.SerializeToString()

    @staticmethod
    def _runner(graph, threads):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or the three sessions fight for cores
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        return lambda inputs: session.run(None, {"x": inputs})[0]

    def one(self, path):
        return answer([path], *self.runners)
