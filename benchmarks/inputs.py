"""The files that the benchmarks read: real ones from a data root, else synthetic ones of the same sizes."""

import argparse
import platform
import re
from itertools import cycle, islice
from pathlib import Path

from PIL import Image

from marsight.demo import render_scenes

# name: (pattern below the data root, size and mode of the synthetic stand-in)
KINDS = {
    "Navcam 256x256 JPEG": ("ai4mars/msl/ncam/images/edr/*", (256, 256), "L"),
    "Hazcam 1024x1024 JPEG": ("products/raw_msl/FLA_*.JPG", (1024, 1024), "L"),
    "Mastcam 1344x1200 JPEG": ("products/raw_msl/1399ML0068480040601728E01*", (1344, 1200), "RGB"),
}


def arguments(description, **counts):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="a data root; without it, synthetic frames are used")
    parser.add_argument("--model", default="onboard")
    parser.add_argument("--threads", type=int, default=2)
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser.parse_args()


def files(kind, count, root, scratch):
    pattern, size, mode = KINDS[kind]
    if root:
        paths = sorted(root.resolve().glob(pattern))
        paths = paths[:: max(1, len(paths) // count)]
    else:
        paths = []
        for scene in render_scenes(Path(scratch)):
            paths.append(scene.with_name(f"{scene.stem}-{size[0]}.jpg"))
            Image.open(scene).convert(mode).resize(size).save(paths[-1], quality=90)
    return [str(path) for path in islice(cycle(paths), count)]


def machine():
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", info)
    features = [flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx_vnni") if f" {flag} " in info]
    return f"{name[1] if name else platform.machine()} ({', '.join(features)})"
