"""Where one frame's time goes: decoding, resizing, the network, the mask and the rule."""

import tempfile
import time
from collections import defaultdict
from functools import partial
from statistics import median
from timeit import timeit

import numpy as np
import onnx
from inputs import KINDS, arguments, files, machine
from onnx.utils import Extractor

import marsight
from marsight.runtime import quality, terrain
from marsight.runtime.network import Network
from marsight.runtime.preprocessing import input_shape, to_grey


def stage_times(model, paths):
    network, side, settings = Network(model.parts.graph), model.parts.preprocessing.side, model.parts.terrain
    times = defaultdict(list)

    def timed(stage, function, *arguments, **options):
        start = time.perf_counter()
        value = function(*arguments, **options)
        times[stage].append((time.perf_counter() - start) * 1000)
        return value

    def shares(codes, shape, logits):
        return terrain.shares_at(codes, shape), terrain.expected_shares(logits, settings)

    for path in paths:
        frame = timed("Decode", marsight.read_frame, path, min_side=side, grey=True)
        grey = timed("Resize", to_grey, frame, input_shape(frame.shape, side))
        timed("Blank check", quality.blank, frame, grey)
        logits = timed("Network", network.run, grey, model.threads).terrain
        codes = timed("Classes", terrain.classify, logits, settings)
        timed("Upsample", terrain.resize_codes, codes, frame.shape)
        timed("Shares", shares, codes, frame.shape, logits)
        timed("Whole", list, model.map(lambda analysis: analysis.result.mask, [path]))
    return {stage: median(values) for stage, values in times.items()}


def cost_of_the_rest(model):
    """The graph's milliseconds, and those of the part of it that makes the mask."""
    whole = onnx.shape_inference.infer_shapes(onnx.load_from_string(model.parts.graph))
    graphs = model.parts.graph, Extractor(whole).extract_model(["image"], ["terrain"]).SerializeToString()
    networks, grey = list(map(Network, graphs)), np.zeros((model.parts.preprocessing.side,) * 2, np.uint8)
    runs = [partial(network.run, grey, model.threads) for network in networks]
    return 100 * np.median([[timeit(run, number=10) for run in runs] for _ in range(30)], axis=0)


def main():
    options = arguments(__doc__)
    model = marsight.load(options.model, threads=options.threads)
    with tempfile.TemporaryDirectory() as scratch:
        rows = {kind: stage_times(model, files(kind, 100, options.data, scratch)) for kind in KINDS}
    stages = list(next(iter(rows.values())))
    print(f"{machine()}, {options.threads} threads, median milliseconds\n")
    print(f"| Input | {' | '.join(stages)} |\n" + "|---" * (len(stages) + 1) + "|")
    for kind, times in rows.items():
        print(f"| {kind} | {' | '.join(f'{value:.2f}' for value in times.values())} |")
    print("\nThe network takes {:.2f} ms, and its terrain part alone {:.2f} ms.".format(*cost_of_the_rest(model)))


if __name__ == "__main__":
    main()
