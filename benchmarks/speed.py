"""Time marsight and the two baselines side by side, from file to full result, at batch 1 and in bulk."""

import tempfile
import time
from collections import defaultdict, deque
from statistics import median

from inputs import KINDS, arguments, files, machine
from PIL import Image
from stacks import EagerStack, OnnxStack

import marsight
from marsight.runtime.parallel import ordered_map

ROUNDS = 7
BASELINE_FRAMES = 8
FRAMES = 200


class Marsight:
    def __init__(self, model, threads):
        self.model = marsight.load(model, threads=threads)
        self.bulk_ways = [lambda paths: deque(self.model.map(lambda analysis: analysis.result.mask, paths), maxlen=0)]

    def one(self, path):
        (result,) = self.model.analyze([path])
        assert result.mask is not None


class Decoding:
    """The JPEG at its smallest useful size and in grey, and nothing more. No system can take less."""

    def __init__(self, threads):
        self.bulk_ways = [lambda paths: deque(ordered_map(self.one, paths, threads), maxlen=0)]

    def one(self, path):
        with Image.open(path) as image:
            image.draft("L", (256, 256))
            image.load()


def milliseconds(function, argument):
    start = time.perf_counter()
    function(argument)
    return (time.perf_counter() - start) * 1000


def measure(systems, paths):
    """Milliseconds a frame, by mode and system. The systems take turns, so that a busy spell slows them all."""
    single, bulk = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for _ in range(ROUNDS):
        for name, system in systems.items():
            part = paths if name in ("marsight", "decoding") else paths[:: FRAMES // BASELINE_FRAMES]
            system.one(part[0])
            single[name] += [milliseconds(system.one, path) for path in part]
            for way in system.bulk_ways:
                bulk[name][way].append(milliseconds(way, part) / len(part))
    return {
        "batch 1": {name: median(times) for name, times in single.items()},
        "bulk": {name: min(map(median, ways.values())) for name, ways in bulk.items()},  # each system's best way
    }


def main():
    options = arguments(__doc__)
    systems = {
        "eager": EagerStack(options.threads),
        "onnx": OnnxStack(options.threads),
        "marsight": Marsight(options.model, options.threads),
        "decoding": Decoding(options.threads),
    }
    print(f"{machine()}, {options.threads} threads, {'real' if options.data else 'synthetic'} frames\n")
    print("| Input | Mode | Eager stack | ONNX stack | marsight | Decoding alone | Against eager | Against ONNX |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for kind in KINDS:
            for mode, times in measure(systems, files(kind, FRAMES, options.data, scratch)).items():
                eager, onnx, ours, least = times.values()
                print(
                    f"| {kind} | {mode} | {eager:.0f} ms | {onnx:.0f} ms | {ours:.1f} ms | {least:.1f} ms "
                    f"| {eager / ours:.0f}x | {onnx / ours:.0f}x |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
