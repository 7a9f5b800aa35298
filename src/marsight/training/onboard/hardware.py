"""Find the rover in `artifacts` frames, where no label outlines it, from the teacher's patches."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from marsight.arrays import Flags
from marsight.runtime.terrain import resize_codes
from marsight.training.onboard.examples import GROUND_SCENES, Example
from marsight.training.onboard.teacher import Targets
from marsight.vocabulary import SCENES

_SURE = 0.98  # high, because a patch's features also tell of hardware elsewhere in its frame
_MOST_PATCHES = 200_000


def find_hardware(examples: Sequence[Example], targets: Targets) -> Flags:
    """(examples, rows, columns): the unlabelled patches of `artifacts` frames that look like no known ground."""
    patches = targets.patches.permute(0, 2, 3, 1).numpy()
    suspect, ground = np.zeros((2, *patches.shape[:3]), bool)
    for index, example in enumerate(examples):
        ground[index] = (resize_codes(example.ground, ground.shape[1:]) == 1) | (example.scene in GROUND_SCENES)
        suspect[index] = ~ground[index] & (example.scene == SCENES.index("artifacts"))
    if suspect.any() and ground.any():
        known = np.flatnonzero(suspect | ground)
        known = known[:: 1 + len(known) // _MOST_PATCHES]
        features = patches.reshape(suspect.size, -1)[known].astype(np.float32)
        probe = LogisticRegression(class_weight="balanced", max_iter=500).fit(features, suspect.flat[known])
        suspect[suspect.copy()] = probe.predict_proba(patches[suspect].astype(np.float32))[:, 1] > _SURE
    return np.asarray(suspect)
