import csv

import numpy as np
import pytest

from marsight import ProductError, read_frame
from tests import fakes

REFUSED = {
    "1173MR0053120040602271E01_DRCL.LBL": "E01_DRCL.IMG is missing",
    "3778ML1037770010808163I01_XXXX.DAT": "no PDS label",
    "NLF_0670_0726421423_362ECM_N0320604NCAM08111_01_095J01-metadata.json": "not JPEG, PNG or TIFF",
}


def test_every_real_product_gives_its_row_of_the_manifest(data_root):
    rows = list(csv.DictReader((data_root / "products" / "MANIFEST.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        path = data_root / "products" / row["file"]
        if path.name in REFUSED:
            with pytest.raises(ProductError, match=REFUSED[path.name]):
                read_frame(path)
            continue
        frame = read_frame(path)
        found = frame.identity
        assert (found.mission, found.camera) == (row["mission"], row["camera"]), path.name
        assert found.sol == (int(row["sol"]) if row["sol"] else None), path.name
        assert frame.shape == tuple(size for size in map(int, row["shape"].split("x")) if size != 3), path.name
        assert frame.demosaiced == path.name.startswith(("0174MR", "ZL0_0038", "1399ML0068460000601687C")), path.name
        if not frame.demosaiced:
            mean = float(row["mean"]) * (1 if int(row["max"]) <= 255 else 255 / int(row["max"]))
            assert frame.pixels.mean() == pytest.approx(mean, rel=0.001 if row["dtype"] == "uint8" else 0.1), path.name


@pytest.mark.parametrize("storage", ["BAND_SEQUENTIAL", "LINE_INTERLEAVED", "SAMPLE_INTERLEAVED"])
@pytest.mark.parametrize("attached", [False, True])
def test_band_order_does_not_change_the_frame(tmp_path, storage, attached):
    picture = fakes.colour(shape=(40, 60))
    label = fakes.pds3(tmp_path / "x.IMG", picture, storage=storage, attached=attached)
    for path in (label, tmp_path / "x.IMG"):
        assert (read_frame(path).pixels == picture).all()


@pytest.mark.parametrize(("name", "suffix"), [("x.img", ".xml"), ("x.2C", ".2CL")])
def test_pds4_opens_by_label_or_by_data_file(tmp_path, name, suffix):
    picture = fakes.colour(shape=(40, 60))
    for path in (fakes.pds4(tmp_path / name, picture, suffix), tmp_path / name):
        assert (read_frame(path).pixels == picture).all()


def test_a_mastcam_edr_with_its_label_attached_is_read_from_its_own_file(tmp_path):
    lines = 'DATA_SET_ID = "MSL-M-MASTCAM-2-EDR-IMG-V1.0"\nINSTRUMENT_ID = MAST_LEFT\n'
    lines += 'INSTRUMENT_HOST_NAME = "MARS SCIENCE LABORATORY"'
    path = fakes.pds3(tmp_path / "x.IMG", fakes.colour(), attached=True, lines=lines)
    assert (read_frame(path).pixels == fakes.colour()).all()


def test_the_label_outranks_the_name_and_the_name_the_clock(tmp_path):
    def origin(name, lines):
        found = read_frame(fakes.pds3(tmp_path / name, fakes.ground(), lines=lines)).identity
        return found.mission, found.sol, found.sol_source

    named = fakes.mastcam_name(7).replace(".png", ".IMG")
    assert origin(named, 'PLANET_DAY_NUMBER = "0009"') == ("MSL", 9, "label")
    assert origin(named, 'PLANET_DAY_NUMBER = "N/A"\nSPACECRAFT_CLOCK_START_COUNT = 431397159') == ("MSL", 7, "name")
    spirit = 'INSTRUMENT_HOST_ID = MER2\nSPACECRAFT_CLOCK_START_COUNT = "182205964.123"'
    assert origin("x.IMG", spirit) == ("MER-A Spirit", 629, "clock")


def test_the_missing_constant_is_neither_data_nor_part_of_the_stretch(tmp_path):
    samples = fakes.ground().astype(np.float32) / 100
    holed = samples.copy()
    holed[:, :8] = -9999.9
    frame = read_frame(fakes.pds3(tmp_path / "x.IMG", holed, image_lines="MISSING_CONSTANT = -9999.9"))
    assert (frame.missing == (holed < 0)).all()
    assert np.abs(frame.pixels.astype(int) - read_frame(samples).pixels)[:, 8:].max() <= 3


@pytest.mark.parametrize("write", [fakes.pds3, fakes.pds4])
def test_a_cut_or_absent_image_is_an_error_not_a_warning(tmp_path, write):
    data = tmp_path / "x.IMG"
    label = write(data, fakes.colour())
    data.write_bytes(data.read_bytes()[:20_000])
    with pytest.raises(ProductError, match="cut short"):
        read_frame(label)
    data.unlink()
    with pytest.raises(ProductError, match=r"x\.IMG is missing"):
        read_frame(label)


def test_a_range_map_is_not_taken_for_a_picture(tmp_path):
    path = fakes.pds3(tmp_path / f"{fakes.navcam_name(7, 3).replace('EDR', 'RNG')}.IMG", fakes.ground())
    with pytest.raises(ProductError, match="not a picture"):
        read_frame(path)


def test_a_missing_constant_may_be_given_by_its_bits(tmp_path):
    samples = fakes.ground().astype(np.int16)
    samples[:9] = -32768
    frame = read_frame(fakes.pds3(tmp_path / "x.IMG", samples, image_lines="MISSING_CONSTANT = 16#8000#"))
    assert (frame.missing == (samples < 0)).all()
