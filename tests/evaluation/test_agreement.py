import pytest

from marsight import DataError
from marsight.evaluation.agreement import Dispute, compare_labels
from tests import fakes


def labels(path, text):
    return fakes.write_csv(path, [("file", "class"), *(pair.split(":") for pair in text.split(","))])


def test_frames_are_matched_by_name_and_disputes_are_listed(tmp_path):
    first = labels(tmp_path / "1.csv", "x/a.jpg:rocks,x/b.jpg:rocks,x/c.jpg:rover_tracks,x/d.jpg:rover_tracks,e:rocks")
    second = labels(tmp_path / "2.csv", "D.JPG:Rover Tracks,c.jpg:Rover Tracks,b.jpg:Rover Tracks,a.jpg:ROCKS")
    found = compare_labels(first, second)
    assert (found.frames, found.agreement, found.kappa, found.only_in_first) == (4, 0.75, 0.5, 1)
    assert found.confusion["rocks"] == {"rocks": 1, "rover_tracks": 1}
    assert found.disputes == [Dispute("x/b.jpg", "rocks", "Rover Tracks")]


def test_one_name_in_two_folders_is_two_frames(tmp_path):
    path = labels(tmp_path / "1.csv", "a/x.jpg:rocks,b/x.jpg:regolith")
    assert compare_labels(path, path).frames == 2


def test_files_with_nothing_in_common_are_an_error(tmp_path):
    with pytest.raises(DataError, match="no file name in common"):
        compare_labels(labels(tmp_path / "1.csv", "a:rocks"), labels(tmp_path / "2.csv", "b:rocks"))


@pytest.mark.parametrize(
    "files",
    [
        ["/mars/s1/a.jpg", "/mars/s2/a.jpg", "crate\u0300re.1.jpg"],
        ["mars\\S1\\a", "mars\\S2\\a", "cratère.1"],
        ["./s1/a.png", "./s2/a.png", "CRATÈRE.1.png"],
    ],
)
def test_frames_are_matched_however_their_paths_are_written(tmp_path, files):
    first = labels(tmp_path / "1.csv", "s1/a.jpg:rocks,s2/a.jpg:sand,cratère.1.jpg:sand")
    found = compare_labels(first, labels(tmp_path / "2.csv", ",".join(f"{file}:sand" for file in files)))
    assert (found.frames, found.disputes) == (3, [Dispute("s1/a.jpg", "rocks", "sand")])
