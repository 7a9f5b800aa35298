import numpy as np
import pytest

from marsight import ProductError, read_frame
from tests import fakes


def vicar(path, picture, order="BSQ", more=""):
    lines, samples, bands = picture.shape
    stored = picture.transpose({"BSQ": (2, 0, 1), "BIL": (0, 2, 1), "BIP": (0, 1, 2)}[order])
    n3, n2, n1 = stored.shape
    record = n1 * picture.itemsize
    label = (
        f"LBLSIZE={record * 400}  FORMAT='{'HALF' if picture.itemsize == 2 else 'BYTE'}'  TYPE='IMAGE'  BUFSIZ=20480  "
        f"DIM=3  EOL=0  RECSIZE={record}  ORG='{order}'  NL={lines}  NS={samples}  NB={bands}  N1={n1}  N2={n2}  "
        f"N3={n3}  N4=0  NBB=0  NLB=0  INTFMT='HIGH'  {more}"
    )
    path.write_bytes(label.encode().ljust(record * 400, b"\0") + stored.tobytes())
    return path


@pytest.mark.parametrize("order", ["BSQ", "BIL", "BIP"])
@pytest.mark.parametrize("kind", ["u1", ">i2"])
def test_band_order_and_depth_do_not_change_the_frame(tmp_path, order, kind):
    picture = fakes.colour(shape=(40, 60))
    assert np.array_equal(read_frame(vicar(tmp_path / "a.VIC", picture.astype(kind), order)).pixels, picture)


def test_the_label_gives_the_sol_and_the_missing_pixels(tmp_path):
    picture = fakes.colour(shape=(40, 60)) | 1
    picture[:5] = 0
    frame = read_frame(vicar(tmp_path / "a.vic", picture, more="PLANET_DAY_NUMBER=40  MISSING_CONSTANT=0.0"))
    assert (frame.identity.sol, frame.missing.sum()) == (40, 300)


def test_half_a_file_and_a_compressed_one_are_refused(tmp_path):
    whole = vicar(tmp_path / "a.vic", fakes.colour())
    whole.write_bytes(whole.read_bytes()[:-1000])
    with pytest.raises(ProductError, match="cut short"):
        read_frame(whole)
    with pytest.raises(ProductError, match="compressed"):
        read_frame(vicar(whole, fakes.colour(), more="COMPRESS='BASIC'"))
