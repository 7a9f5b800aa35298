"""Past each stated limit the refusal is quick and clear, under a cap on memory and time."""

import re
import struct
import subprocess
import sys
import zlib

import pytest
import pyvips

from marsight import ModelError
from marsight.training.onboard.recipe import OnboardRecipe
from tests import fakes

CAPPED = """
import resource, marsight.cli
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
marsight.cli.main()
"""
PEAK = """
import atexit, marsight.cli
atexit.register(lambda: print(open("/proc/self/status").read()))
marsight.cli.main()
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


def run(*arguments):
    done = subprocess.run([sys.executable, "-c", CAPPED, *arguments], capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def sparse(path, start, size):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(start), file.truncate(size)
    return path


def test_each_image_past_a_limit_gets_a_row_and_the_rest_are_done(tmp_path):
    png = fakes.save(tmp_path / "fine.png", fakes.ground()).read_bytes()
    header = b"IHDR" + struct.pack(">II", 100_000, 100_000) + png[24:29]
    (tmp_path / "pixels.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    sparse(tmp_path / "bytes.png", png, 5 << 30)
    sparse(tmp_path / "label.lbl", b"PDS_VERSION_ID = PDS3\n^IMAGE = 1\n", 1 << 30)
    nested = b'<a xmlns="http://pds.nasa.gov/pds4/pds/v1"><Array_2D_Image/>' + b"<b>" * 50_000 + b"</b>" * 50_000
    (tmp_path / "nested.xml").write_bytes(nested + b"</a>")
    fakes.save(tmp_path.joinpath(*"d" * 101, "deep.png"), fakes.ground())
    code, text = run("analyze", tmp_path)
    assert code == 1 and "5 failed" in text and "6 files" in text
    for cause in ("250 megapixels", "4 GiB", "4 MiB", "100 folders deep"):
        assert cause in text


def test_a_label_file_or_a_model_past_its_limit_is_refused_unread(tmp_path):
    labels = sparse(tmp_path / "labels.csv", b"file,class\n", 2 << 30)
    manifest = sparse(tmp_path / "model" / "model.json", b"{", 2 << 30)
    for arguments in (["evaluate", labels], ["analyze", tmp_path, "--model", manifest.parent]):
        code, text = run(*arguments)
        assert code == 2 and "over the limit" in text


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_the_largest_panorama_is_answered_in_less_memory_than_its_mask(tmp_path, suffix):
    tile = pyvips.Image.new_from_array(fakes.ground(shape=(82, 164)))
    tile.zoom(128, 128).write_to_file(tmp_path / f"x.{suffix}{'[compression=deflate]' * (suffix == 'tif')}")
    line = [sys.executable, "-c", PEAK, "analyze", tmp_path / f"x.{suffix}", "--out", tmp_path / "out"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert 1024 * int(re.findall(r"VmHWM:\s*(\d+)", done.stdout)[0]) < 20992 * 10496
    mask = pyvips.Image.new_from_file(tmp_path / "out" / "masks" / "x.png", access="sequential", fail_on="warning")
    assert (mask.width, mask.height) == (20992, 10496) and mask.max() > 0


def test_deep_nesting_and_aliases_that_multiply_are_refused(tmp_path):
    groups = "".join(f"GROUP = G{depth}\r\n" for depth in range(50_000))
    (tmp_path / "deep.lbl").write_text(f"PDS_VERSION_ID = PDS3\r\n^IMAGE = 1\r\n{groups}END\r\n")
    sparse(tmp_path / "endless.img", b"PDS_VERSION_ID = PDS3\r\n", 2 << 30)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    start = '<a xmlns="http://pds.nasa.gov/pds4/pds/v1"><Array_2D_Image/>'
    (tmp_path / "laughs.xml").write_text(f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]>{start}&e10;</a>')
    code, text = run("analyze", tmp_path)
    assert code == 1 and "3 failed" in text
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
    for key in ("task", "extends", "sides", "losses"):
        (tmp_path / "laughs.yaml").write_text(f"a0: &a0 ha\n{aliases}{key}: *a12")
        with pytest.raises(ModelError, match="laughs"):
            OnboardRecipe.load(tmp_path / "laughs.yaml")
