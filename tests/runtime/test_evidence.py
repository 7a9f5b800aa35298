import numpy as np

from marsight.runtime.evidence import evidence_map
from marsight.runtime.outputs import Outputs
from marsight.runtime.scene import SceneHead


def test_the_map_is_bright_where_the_answer_leads_its_rival():
    cells = np.zeros((3, 4, 4), np.float32)
    cells[0, 1, 2], cells[1, 3, 3], cells[2, 0, 0] = 9, 4, 50  # both classes weigh the last alike
    head = SceneHead(("wheel", "rock"), np.float32([[1, 0, 1], [0, 1, 1]]), np.zeros(2))
    found = evidence_map(head, Outputs(cells.mean((1, 2)), cells=cells))
    assert np.argwhere(found > 0.01).tolist() == [[1, 2]] and found.max() == 1
    assert evidence_map(head, Outputs(cells.mean((1, 2)))) is None
