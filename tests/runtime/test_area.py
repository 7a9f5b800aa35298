import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marsight.runtime.area import Limits, Shares, apply_rule, apply_rule_carefully

shares = st.builds(Shares, st.floats(0, 1), st.floats(0, 0.5), st.floats(0, 0.1))


@pytest.mark.parametrize(
    ("measured", "area", "figure"),
    [
        (Shares(0.0999, 0.9, 0), "unknown", "9.9%"),
        (Shares(0.10, 0.0499, 0.0099), "safe", "4.9%"),
        (Shares(1, 0.05, 0), "report", "Sand is 5.0%"),
        (Shares(1, 0, 0.01), "report", "Big rock is 1.0%"),
        (Shares(1, 0.2999, 0.0499), "report", "29.9%"),
        (Shares(1, 0.30, 0), "dangerous", "Sand is 30.0%"),
        (Shares(1, 0.29, 0.05), "dangerous", "Big rock is 5.0%"),
    ],
)
def test_the_rule_at_its_boundaries(measured, area, figure):
    verdict = apply_rule(measured, Limits())
    assert verdict.area == area
    assert figure in verdict.reason


def test_hazards_are_shares_of_the_terrain_not_of_the_frame():
    assert Shares.of(np.uint8([[255, 255, 255, 255], [0, 2, 2, 3]])) == Shares(0.5, 0.5, 0.25)
    assert Shares.of(np.full((2, 2), 255, np.uint8)) == Shares(0, 0, 0)


@given(shares, shares, st.floats(0, 5))
def test_caution_only_ever_turns_safe_into_report(seen, likely, caution):
    plain, careful = apply_rule(seen, Limits()), apply_rule_carefully(seen, likely, Limits(), caution)
    assert careful == plain or (plain.area, careful.area) == ("safe", "report")


def test_a_likely_hazard_that_the_mask_does_not_show_is_reported():
    assert apply_rule_carefully(Shares(1, 0, 0), Shares(1, 0, 0.006), Limits(), 2).area == "report"
