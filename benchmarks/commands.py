"""The other commands, on few real frames and many. The frames are model-labelled here, for timing only. For Linux."""

import csv
import sys
import tempfile
from collections import defaultdict
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

from footprint import peak_and_seconds
from inputs import arguments, machine

import marsight
from marsight.datasets.sample import Sample

MARSIGHT = [sys.executable, "-m", "marsight"]
BY_SIZE = [
    "adapt {folder}/classes --out {folder}/adapted",
    "evaluate {folder}/labels.csv",
    "evaluate {folder}/labels.csv --shots 1",
    "dataset curate {folder}/labels.csv",
    "dataset split {folder}/labels.csv --out {folder}/split.csv",
    "dataset stats {folder}/labels.csv",
    "dataset agreement {folder}/labels.csv {folder}/split.csv",
    "index {folder}/classes --out {folder}/archive",
    "search {folder}/archive --format csv",
    "search {folder}/archive --like {example}",
    "search {folder}/archive --novel",
    "search {folder}/archive --budget 1MB",
]
ONCE = [
    "--help",
    "demo --out {folder}/demo",
    "traverse --data {data}/ai4mars --out {folder}/drive",
    "traverse --data {data}/ai4mars --size 64 --out {folder}/long",
    "traverse --data {data}/ai4mars --compare 200",
    "train onboard-msl --data {data}/msl-v2.1 --out {folder}/head",
    "train ground --data {data}/msl-v2.1 --out {folder}/ground",
    "export {folder}/ground --int8 --out {folder}/small",
]


def labelled(root):
    """Frames of known sol, with the classes taking turns for as long as each has any."""
    files = [file for pattern in ("msl-v*/*/*", "ai4mars/msl/ncam/images/edr/*") for file in sorted(root.glob(pattern))]
    by_scene = defaultdict(list)
    for result in marsight.load().analyze([file for file in files if Sample(file).sol]):
        by_scene[result.scene].append((Path(result.path), result.scene))
    turns = (Random(0).sample(frames, len(frames)) for frames in by_scene.values())
    return list(filter(None, chain.from_iterable(zip_longest(*turns))))


def lay_out(frames, folder):
    rows = [(f"classes/{scene}/{number}_{file.name}", scene) for number, (file, scene) in enumerate(frames)]
    for (name, _), (file, _) in zip(rows, frames, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(file)
    with (folder / "labels.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file", "class"), *rows])
    return folder


def main():
    options = arguments(__doc__, files=10_000)
    frames, sizes = labelled(options.data.resolve()), (10, options.files // 10, options.files)
    print(f"{machine()}\n\n| Command | {' | '.join(f'{size:,} files' for size in sizes)} |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [lay_out(frames[:size], Path(scratch, str(size))) for size in sizes]
        for line in BY_SIZE + ONCE:
            cells = [
                peak_and_seconds(
                    MARSIGHT + [word.format(folder=f, data=options.data, example=frames[0][0]) for word in line.split()]
                )
                for f in (folders if line in BY_SIZE else folders[:1])
            ]
            print(f"| {line} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
