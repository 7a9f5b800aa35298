"""Our model-labelled terrain outlines: what AI4Mars lacks, which is Mastcam frames, far ground and sky."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from marsight.arrays import Bytes
from marsight.datasets.five_scenes import LISTS
from marsight.datasets.labelled import open_label_file
from marsight.datasets.masks import UNLABELLED
from marsight.datasets.sample import Dataset, Sample
from marsight.vocabulary import BEDROCK, BIG_ROCK, SAND, SOIL, TERRAINS

NOT_GROUND = len(TERRAINS)
CODES = {
    "soil": SOIL,
    "bedrock": BEDROCK,
    "sand": SAND,
    "rock": BIG_ROCK,
    "sky": NOT_GROUND,
    "rover": NOT_GROUND,
    "skip": UNLABELLED,
}
_DOUBT = 0.03
"""The width of a polygon's edge, as a share of the frame. Outlines are not more exact than this."""


def open_outlines(root: Path) -> Dataset:
    return open_label_file(LISTS / "outlines.csv", root)


def outline_mask(sample: Sample, side: int) -> Bytes:
    """The four terrains, NOT_GROUND and UNLABELLED. The sample's class fills the frame, under its `polygons`."""
    image = Image.new("L", (side, side), CODES[sample.label or "skip"])
    for polygon in filter(None, sample.columns["polygons"].split("|")):
        name, *corners = polygon.split()
        points = [tuple(int(number) * side / 100 for number in corner.split(":")) for corner in corners]
        ImageDraw.Draw(image).polygon(points, fill=CODES[name])
    codes = np.asarray(image)
    reach = max(1, round(_DOUBT * side / 2))
    padded = np.pad(codes, reach, "edge")
    alike = [padded[y : y + side, x : x + side] == codes for y in (0, 2 * reach) for x in (0, 2 * reach)]
    return np.where(np.all(alike, axis=0), codes, np.uint8(UNLABELLED))
