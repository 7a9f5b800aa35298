"""Our five-scene set: lists of model-labelled frames from the public sets in a data root."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from marsight.arrays import Bytes
from marsight.datasets.labelled import open_label_file
from marsight.datasets.masks import UNLABELLED
from marsight.datasets.sample import Dataset, Sample

LISTS = Path(__file__).parent / "lists"
NAMES = ("all-cameras", "colour")
SOURCES = ("ai4mars", "msl-v1", "msl-v2.1")
"""The folders of a data root that the lists draw on."""
UNCLEAR = "unclear"
TEST_BLOCK = 10
"""The test part is drawn in runs of this many sols."""


def open_list(name: str, root: Path) -> Dataset:
    return open_label_file(LISTS / f"{name}.csv", root)


def open_pool(root: Path) -> Dataset:
    """Every frame that was labelled, before curation, with the `unclear` ones."""
    return open_label_file(LISTS / "pool.csv", root)


def training_pool(root: Path) -> list[Sample]:
    """The pool's frames from before the lists' validation sols, and outside their test parts' runs of sols."""
    held = held_out(root)
    first_val = min(sample.sol or 0 for sample in held if sample.split == "val")
    test_blocks = {(sample.sol or 0) // TEST_BLOCK for sample in held if sample.split == "test"}
    pool = open_pool(root).samples
    return [s for s in pool if (s.sol or 0) < first_val and (s.sol or 0) // TEST_BLOCK not in test_blocks]


def held_out(root: Path) -> list[Sample]:
    return [sample for name in NAMES for sample in open_list(name, root).samples if sample.split != "train"]


def track_mask(sample: Sample, side: int) -> Bytes:
    """Where a pool frame shows wheel tracks: 1 there and 0 elsewhere, or all UNLABELLED if that is not known.

    Its `tracks` cell is `none`, `unknown`, or strokes `x1:y1:x2:y2:width` in hundredths of the frame.
    """
    cell = sample.columns.get("tracks", "unknown")
    image = Image.new("L", (side, side), UNLABELLED if cell == "unknown" else 0)
    for stroke in cell.split() if cell not in ("none", "unknown") else ():
        *ends, width = (int(number) * side / 100 for number in stroke.split(":"))
        ImageDraw.Draw(image).line(ends, fill=1, width=round(width))
    return np.asarray(image)
