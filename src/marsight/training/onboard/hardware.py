"""Find the rover in frames that have a scene but no mask, from the teacher's patches."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from marsight.arrays import Flags
from marsight.datasets.masks import UNLABELLED
from marsight.runtime.terrain import resize_codes
from marsight.training.onboard.corpus import Example
from marsight.training.onboard.teacher import Targets
from marsight.vocabulary import SCENES

_SURE = 0.98  # high, because a patch's features also tell of hardware elsewhere in its frame
_MOST_PATCHES = 200_000


def find_hardware(examples: Sequence[Example], targets: Targets) -> Flags:
    """(examples, rows, columns): the patches of unmasked `artifacts` frames that look like no known ground."""
    patches = targets.patches.permute(0, 2, 3, 1).numpy()
    suspect, ground = np.zeros((2, *patches.shape[:3]), bool)
    for index, example in enumerate(examples):
        scene = None if example.scene is None else SCENES[example.scene]
        if example.mask is not None:
            ground[index] = resize_codes(example.mask, ground.shape[1:]) != UNLABELLED
        else:
            suspect[index], ground[index] = scene == "artifacts", scene in ("rover_tracks", "rocks", "regolith")
    if suspect.any() and ground.any():
        known = np.flatnonzero(suspect | ground)
        known = known[:: 1 + len(known) // _MOST_PATCHES]
        features = patches.reshape(suspect.size, -1)[known].astype(np.float32)
        probe = LogisticRegression(class_weight="balanced", max_iter=500).fit(features, suspect.flat[known])
        suspect[suspect.copy()] = probe.predict_proba(patches[suspect].astype(np.float32))[:, 1] > _SURE
    return np.asarray(suspect)
