"""A corpus in memory: each frame at the network's size, with everything that is known of it."""

from dataclasses import dataclass

import numpy as np

from marsight.arrays import Bytes
from marsight.datasets.five_scenes import track_mask
from marsight.datasets.masks import AI4MARS, UNLABELLED, read_mask
from marsight.datasets.outlines import NOT_GROUND, outline_mask
from marsight.datasets.sample import Sample
from marsight.progress import Track
from marsight.runtime.preprocessing import Preprocessing, to_grey
from marsight.runtime.terrain import resize_codes
from marsight.training.onboard.corpus import Corpus
from marsight.vocabulary import SCENES

NO_LABEL = -1
GROUND_SCENES = tuple(SCENES.index(name) for name in ("rover_tracks", "rocks", "regolith"))


@dataclass(frozen=True)
class Example:
    """Each map is UNLABELLED where nothing is known."""

    grey: Bytes
    terrain: Bytes
    near: Bytes
    """1 on ground that AI4Mars would label: within 30 m, and of a class that its labellers agree on."""
    ground: Bytes
    """1 on any ground up to the horizon, and 0 on sky and rover."""
    tracks: Bytes
    scene: int = NO_LABEL
    topic: int = NO_LABEL
    surveyed: bool = False
    """Whether people labelled its terrain."""


def load_examples(corpus: Corpus, side: int, track: Track) -> list[Example]:
    return [_example(sample, corpus, side) for sample in track(corpus.train, "Reading frames")]


def _example(sample: Sample, corpus: Corpus, side: int) -> Example:
    frame = sample.read(Preprocessing(side=side))
    scene = SCENES.index(sample.label) if sample.label in SCENES else NO_LABEL
    terrain = near = ground = np.full((side, side), UNLABELLED, np.uint8)
    if outlined := corpus.outlines.get(sample.exposure):
        codes = outline_mask(outlined, side)
        terrain = np.where(codes == NOT_GROUND, UNLABELLED, codes)
        ground = np.where(codes == UNLABELLED, codes, codes != NOT_GROUND)
        near = np.where(codes == NOT_GROUND, 0, near if scene not in GROUND_SCENES else 1).astype(np.uint8)
    if sample.mask:
        codes = resize_codes(read_mask(sample.mask, AI4MARS, frame), (side, side))
        labelled = codes != UNLABELLED
        terrain, near, ground = (
            np.where(labelled, codes, terrain),
            labelled.view(np.uint8),
            np.where(labelled, 1, ground),
        )
    grey = to_grey(frame, (side, side))
    topic = corpus.topics.get(sample.exposure, NO_LABEL)
    return Example(grey, terrain, near, ground, track_mask(sample, side), scene, topic, sample.mask is not None)
