import json

import numpy as np
import pytest
from PIL import Image

from marsight import MarsightError, Result
from marsight.mission import Policy
from marsight.vocabulary import ACTIONS
from tests import fakes


def told(area):
    return Result(area=area, action=ACTIONS[area], reason="So.")


@pytest.mark.parametrize(
    ("area", "expected"),
    [
        ("safe", ("pass", "go", False)),
        ("report", ("report", "slow", False)),
        ("dangerous", ("send", "avoid", True)),
        ("unknown", ("report", "avoid", False)),
    ],
)
def test_each_verdict_has_its_decision(area, expected):
    decision = Policy().decide(told(area))
    assert (decision.action, decision.drive, decision.launch) == expected


def test_without_a_flight_in_number_or_range_the_rover_still_keeps_off():
    policy = Policy(flights=1, flight_range=10)
    far, near, last = (policy.decide(told("dangerous"), distance=distance) for distance in (6, 5, 1))
    assert [decision.launch for decision in (far, near, last)] == [False, True, False]
    assert {far.drive, last.drive} == {"avoid"}
    assert "range" in far.reason and "No flight is left" in last.reason


def test_reports_keep_the_image_and_its_result_and_never_replace_one_another(model, tmp_path):
    blank = np.full((128, 128), 70, np.uint8)
    file, missing = fakes.save(tmp_path / "blank.png", blank), tmp_path / "gone.png"
    from_file, from_array, failed = model.analyze([file, blank, missing])
    saved = [
        Policy(reports=tmp_path / "reports").decide(result, image=image).saved
        for result, image in ((from_file, None), (from_array, blank), (failed, None))
    ]
    assert (saved[0] / "blank.png").read_bytes() == file.read_bytes()
    assert np.array_equal(Image.open(saved[1] / "image.png"), blank)
    assert [json.loads((folder / "result.json").read_text())["area"] for folder in saved] == ["unknown"] * 3
    assert Policy(reports=tmp_path / "reports").decide(told("safe")).saved is None


def test_a_report_holds_the_frame_that_was_judged_or_is_refused(model, tmp_path):
    policy, blank = Policy(reports=tmp_path / "reports"), np.full((128, 128), 70, np.uint8)
    (by_label,) = model.analyze(fakes.pds3(tmp_path / "A.IMG", blank))
    assert next(model.analyze(policy.decide(by_label).saved / "A.LBL")).error is None

    (result,) = model.analyze(fakes.save(tmp_path / "now.png", blank))
    fakes.save(tmp_path / "now.png", fakes.ground())
    assert np.array_equal(Image.open(policy.decide(result, image=blank).saved / "image.png"), blank)
    (tmp_path / "now.png").unlink()
    with pytest.raises(MarsightError, match="no file"):
        policy.decide(result)


@pytest.mark.parametrize(("flights", "distance"), [(1.5, 0), (-1, 0), (1, -5), (1, float("nan"))])
def test_numbers_that_mean_nothing_are_refused(flights, distance):
    with pytest.raises(MarsightError, match="must be"):
        Policy(flights=flights).decide(told("dangerous"), distance=distance)


def test_a_result_with_no_verdict_is_refused():
    with pytest.raises(MarsightError, match="no verdict"):
        Policy().decide(Result(scene="rocks"))
