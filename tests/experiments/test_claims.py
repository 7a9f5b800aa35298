import pytest

from marsight.evaluation.metrics import wilson_interval
from marsight.experiments.claims import Measured, leads, ranks, reaches

UNDECIDED = "not decidable at this budget"


def model(right, paper, in_full=True):
    return Measured("m", right / 200, wilson_interval(right, 200), paper, in_full, [1] * right + [0] * (200 - right))


@pytest.mark.parametrize(
    ("right", "in_full", "verdict"),
    [(180, False, "holds"), (178, True, UNDECIDED), (160, True, "does not hold"), (160, False, UNDECIDED)],
)
def test_a_figure(right, in_full, verdict):
    assert reaches("", model(right, 0.9, in_full)).verdict == verdict


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        (model(180, 0.9), model(160, 0.85), "holds"),
        (model(180, 0.9), model(160, 0.85, in_full=False), UNDECIDED),
        (model(180, 0.9), model(179, 0.89), UNDECIDED),
        (model(180, 0.9), model(179, 0.7), "does not hold"),
        (model(160, 0.9), model(180, 0.85), "does not hold"),
        (model(160, 0.9, in_full=False), model(180, 0.85), UNDECIDED),
    ],
)
def test_a_lead(first, second, verdict):
    assert leads("", [(first, second)]).verdict == verdict


def test_a_ranking_needs_every_step():
    assert ranks("", [model(100, 0.5), model(180, 0.9), model(140, 0.7)]).verdict == "holds"
    assert ranks("", [model(160, 0.5), model(180, 0.9), model(140, 0.7)]).verdict == "does not hold"
