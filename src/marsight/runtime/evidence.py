"""Where in a frame its scene was seen."""

import numpy as np

from marsight.arrays import Floats
from marsight.runtime.outputs import Outputs
from marsight.runtime.scene import SceneHead


def evidence_map(head: SceneHead, outputs: Outputs) -> Floats | None:
    """How much each cell of the picture favours the answer over the other classes, from 0 to 1 (Zhou et al., 2016).

    None if the graph gives no cells.
    """
    if outputs.cells is None or outputs.embedding is None:
        return None
    logits = head.logits(outputs.embedding)
    rivals = np.exp(logits - logits.max()) + 1e-30
    rivals[logits.argmax()] = 0
    favour = np.tensordot(head.weights[logits.argmax()] - rivals @ head.weights / rivals.sum(), outputs.cells, 1)
    favour = np.maximum(favour - np.quantile(favour, 0.25), 0)
    return np.asarray(favour / max(float(favour.max()), 1e-9), np.float32)
