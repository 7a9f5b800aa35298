import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marsight.products import Identity, parse_name
from tests import fakes


def test_every_listed_name_gives_its_row(data_root):
    rows = list(csv.DictReader((data_root / "products" / "names.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        found = parse_name(row["name"])
        said = {
            "mission": found.mission,
            "camera": found.camera,
            "sol": found.sol if found.sol_source == "name" else None,
            "sclk": found.clock,
            "thumbnail": {True: "yes", False: "no"}.get(found.thumbnail),
        }
        assert {key: "" if value is None else str(value) for key, value in said.items()} == {k: row[k] for k in said}
        if found.sol_source == "clock":
            assert found.sol == int(row["true_sol"]), row["name"]


@given(st.integers(0, 9999), st.sampled_from(["", "train_", "1044_", "my copy of "]), st.booleans())
def test_a_mastcam_name_is_found_behind_a_prefix_in_any_case(sol, prefix, lower):
    name = prefix + fakes.mastcam_name(sol)
    found = parse_name(name.lower() if lower else name)
    assert (found.mission, found.camera, found.sol, found.sol_source) == ("MSL", "MAST_LEFT", sol, "name")


@given(st.integers(0, 4000), st.integers(0, 999))
def test_a_navcam_name_gives_its_site_and_a_sol_from_the_clock(sol, site):
    found = parse_name(fakes.navcam_name(sol, site))
    assert (found.camera, found.site, found.sol, found.sol_source) == ("NAV_LEFT_B", site, sol, "clock")


@pytest.mark.parametrize("version", ["I01_DRCL.JPG", "C00_DXXX.jpg", "E01_DRCL-fh.jpg", "E01_DRCL-r180.jpg"])
def test_versions_of_a_picture_share_its_exposure(version):
    assert parse_name(f"0566MH0002590000201856{version}").exposure == "0566MH0002590000201856"


@given(
    st.sampled_from([fakes.mastcam_name(7), fakes.navcam_name(7, 3), "1p322777859effadvrp2401l2m1.img"]),
    st.integers(0, 30),
    st.text(max_size=3),
)
def test_a_mangled_name_gives_a_sol_and_its_source_or_neither(name, place, damage):
    found = parse_name(name[:place] + damage + name[place + 1 :])
    assert (found.sol is None) == (found.sol_source is None)
    assert found.sol is None or found.sol >= 0


def test_an_ordinary_name_tells_nothing():
    assert parse_name("IMG_20240101_120000.jpg") == Identity()
