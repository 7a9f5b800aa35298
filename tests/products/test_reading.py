import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageOps, PngImagePlugin

from marsight import ProductError, read_frame
from tests import fakes

RAMP = np.tile(np.linspace(0, 4095, 256).astype(np.uint16), (64, 1))


def write_deep(path, samples):
    if path.suffix == ".png":
        path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(samples)))
    else:
        tifffile.imwrite(path, samples, photometric="rgb" if samples.ndim == 3 else None, compression="lzw")
    return path


def gap(first, second):
    return np.abs(first.astype(int) - second).max()


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_deep_ramp_keeps_its_grey_levels(tmp_path, suffix):
    assert gap(read_frame(write_deep(tmp_path / f"x{suffix}", RAMP)).pixels, np.arange(256)) <= 1


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_deep_colour_keeps_its_low_byte(tmp_path, suffix):
    samples = np.dstack([RAMP, RAMP // 2, RAMP // 4])
    assert gap(read_frame(write_deep(tmp_path / f"x{suffix}", samples)).pixels, samples / 4095 * 255) <= 1.5


def test_eight_bit_values_in_a_wide_type_are_not_stretched():
    assert (read_frame(fakes.ground().astype(np.int16)).pixels == fakes.ground()).all()


def test_a_tiff_by_band_is_the_same_as_by_pixel(tmp_path):
    deep = fakes.colour().astype(np.uint16) * 16
    tifffile.imwrite(tmp_path / "band.tif", deep.transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
    assert (read_frame(tmp_path / "band.tif").pixels == read_frame(deep).pixels).all()


@pytest.mark.parametrize("hole", [np.nan, np.inf, -3.4028227e38])
def test_unreal_floats_are_missing_and_do_not_move_the_stretch(hole):
    samples = fakes.ground().astype(np.float32) / 1000
    holed = samples.copy()
    holed[:4, :4] = hole
    frame = read_frame(holed)
    assert frame.missing.sum() == 16
    assert gap(frame.pixels[4:], read_frame(samples).pixels[4:]) <= 1


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGBA", "png"), ("P", "png"), ("CMYK", "tif"), ("P", "tif"), ("RGB", "bmp")]
)
def test_other_modes_give_the_same_picture(tmp_path, mode, suffix):
    image = Image.fromarray(fakes.colour())
    image = image.quantize(256) if mode == "P" else image.convert(mode)
    expected = np.asarray(image.convert("RGB")) if mode == "P" else fakes.colour()
    assert gap(read_frame(fakes.save(tmp_path / f"x.{suffix}", image)).pixels, expected) == 0


def test_transparent_pixels_are_missing(tmp_path):
    alpha = np.full((128, 128), 255, np.uint8)
    alpha[:40] = 0
    frame = read_frame(fakes.save(tmp_path / "x.png", np.dstack([fakes.colour(), alpha])))
    assert (frame.missing == (alpha == 0)).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_frame_is_upright_as_viewers_show_it(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = fakes.save(tmp_path / f"x.{suffix}", fakes.colour(shape=(96, 160)), exif=exif)
    with Image.open(path) as image:
        shown = np.asarray(ImageOps.exif_transpose(image))
    assert (read_frame(path).pixels == shown).all()
    assert read_frame(path, min_side=32, grey=True).shape == shown.shape[:2]


def test_the_format_is_told_by_the_bytes_not_the_name(tmp_path):
    path = fakes.save(tmp_path / "x.jpg", fakes.ground(), format="PNG")
    assert (read_frame(path).pixels == fakes.ground()).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_half_a_file_is_an_error(tmp_path, suffix):
    path = fakes.save(tmp_path / f"x.{suffix}", fakes.colour())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ProductError, match="damaged or cut short"):
        read_frame(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (b"LBLSIZE=99999999 ", "VICAR label is over"),
        (b"%PDF-1.4", "not JPEG"),
    ],
)
def test_a_foreign_file_names_its_cause(tmp_path, content, cause):
    (tmp_path / "x.IMG").write_bytes(content)
    with pytest.raises(ProductError, match=cause):
        read_frame(tmp_path / "x.IMG")


def test_a_picture_past_the_limit_is_refused_from_its_header(tmp_path, monkeypatch):
    path = fakes.save(tmp_path / "x.jpg", fakes.ground())
    path.write_bytes(path.read_bytes().replace(b"\x08\x00\x80\x00\x80", b"\x08\xea\x60\xea\x60", 1))
    monkeypatch.delattr("pathlib.Path.read_bytes")
    with pytest.raises(ProductError, match="60000x60000, over the limit"):
        read_frame(path)


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((0, 9)), np.zeros((9, 9, 9)), np.array([["a"]])])
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(ProductError, match="shape"):
        read_frame(array)


def with_late_chunk(path, kind, body):
    content, chunk = path.read_bytes(), kind + body
    path.write_bytes(content[:-12] + len(body).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + content[-12:])
    return path


@pytest.mark.parametrize("picture", [fakes.ground(shape=(96, 128)), fakes.colour(shape=(96, 128))])
def test_a_pngs_tags_may_follow_its_pixels_or_be_unreadable(tmp_path, picture):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 8
    late = with_late_chunk(write_deep(tmp_path / "late.png", picture), b"eXIf", tags.tobytes()[6:])
    junk = with_late_chunk(write_deep(tmp_path / "junk.png", picture), b"eXIf", b"no tags here")
    assert gap(read_frame(late).pixels, np.rot90(picture)) == 0
    assert gap(read_frame(junk).pixels, picture) == 0


def test_a_deep_grey_pngs_transparent_level_is_missing_data(tmp_path):
    Image.fromarray(np.vstack([RAMP, np.full_like(RAMP, 65535)])).save(tmp_path / "x.png", transparency=65535)
    frame = read_frame(tmp_path / "x.png")
    assert frame.missing[64:].all() and not frame.missing[:64].any()
    assert gap(frame.pixels[:64], np.arange(256)) <= 1


def test_a_colour_frame_is_reduced_no_further_than_asked():
    picture = fakes.colour(shape=(200, 301))
    frame = read_frame(picture, min_side=64)
    assert (frame.shape, frame.pixels.shape) == ((200, 301), (67, 101, 3))
    assert gap(frame.pixels[:66, :100], picture[:198, :300].reshape(66, 3, 100, 3, 3).mean((1, 3))) <= 1


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P"])
def test_a_png_is_read_whatever_its_comments(tmp_path, mode):
    image, notes = Image.fromarray(fakes.ground()).convert(mode), PngImagePlugin.PngInfo()
    notes.add_text("Label", "x" * 3_000_000, zip=True), notes.add_text("Note", "hello")
    path = fakes.save(tmp_path / "x.png", image, pnginfo=notes)
    path.write_bytes(path.read_bytes().replace(b"hello", b"jello"))
    assert gap(read_frame(path).pixels, np.asarray(image.convert("L"))) == 0


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_tiff_whose_zero_is_white_is_no_negative(tmp_path, kind):
    tifffile.imwrite(tmp_path / "x.tif", ~fakes.ground().astype(kind), photometric="miniswhite")
    assert gap(read_frame(tmp_path / "x.tif").pixels, fakes.ground()) == 0


@pytest.mark.parametrize("mode", ["L", "RGB", "P", "CMYK"])
def test_a_damaged_tiff_is_an_error_and_its_decoder_prints_nothing(tmp_path, capfd, mode):
    path = fakes.save(tmp_path / "x.tif", Image.fromarray(fakes.colour()).convert(mode), compression="tiff_lzw")
    path.write_bytes(path.read_bytes()[:500] + b"\xff" * 100 + path.read_bytes()[600:])
    with pytest.raises(ProductError, match="damaged"):
        read_frame(path)
    assert capfd.readouterr().err == ""


def test_a_tiff_of_luma_and_chroma_or_of_float_negatives_is_the_picture(tmp_path):
    path = fakes.save(tmp_path / "x.tif", Image.fromarray(fakes.colour()).convert("YCbCr"), compression="tiff_lzw")
    assert gap(read_frame(path).pixels, fakes.colour()) <= 3
    tifffile.imwrite(path, fakes.colour(), compression="jpeg", compressionargs={"level": 98}, tile=(48, 48))
    assert gap(read_frame(path).pixels, fakes.colour()) <= 20
    tifffile.imwrite(path, 1 - fakes.ground() / np.float32(255), photometric="miniswhite")
    assert gap(read_frame(path).pixels, fakes.ground()) == 0
    with pytest.raises(ProductError, match="save it as grey or RGB"):
        read_frame(fakes.save(path, Image.new("LAB", (99, 99))))


def test_a_tiffs_preview_and_spare_band_are_passed_over_and_its_mask_and_no_data_are_missing(tmp_path):
    picture, shown = np.dstack([fakes.colour(), np.zeros((128, 128), np.uint8)]), np.ones((128, 128), bool)
    picture[:10], shown[-20:] = 0, False
    with tifffile.TiffWriter(tmp_path / "x.tif") as file:
        file.write(fakes.colour()[::4, ::4], subfiletype=1)
        file.write(picture, photometric="rgb", extrasamples=["unspecified"], extratags=[(42113, "s", 0, "0")])
        file.write(shown, subfiletype=4, photometric="mask")
    frame = read_frame(tmp_path / "x.tif")
    assert np.flatnonzero(frame.missing.any(axis=1)).tolist() == [*range(10), *range(108, 128)]
    assert gap(frame.pixels[10:108], fakes.colour()[10:108]) == 0


@pytest.mark.parametrize("factor", [4, 16, 4095 / 255, 256, 257, 1 / 255])
def test_an_eight_bit_picture_in_a_wider_type_gets_its_own_levels_back(factor):
    dim = fakes.ground().astype(int) // 3
    assert gap(read_frame((dim * factor).astype(np.float32 if factor < 1 else np.uint16)).pixels, dim) == 0


def test_a_ppm_may_be_deep_and_a_pgm_text(tmp_path):
    (tmp_path / "x.ppm").write_bytes(
        b"P6\n128 128\n65535\n" + (fakes.colour().astype(">u2") * 4).astype(">u2").tobytes()
    )
    (tmp_path / "x.pgm").write_text("P2\r\n128 128\r\n255\r\n" + " ".join(map(str, fakes.ground().flat)))
    assert gap(read_frame(tmp_path / "x.ppm").pixels, fakes.colour()) == 0
    assert gap(read_frame(tmp_path / "x.pgm").pixels, fakes.ground()) == 0


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_that_lost_a_packet_is_an_error_and_one_with_padding_is_not(tmp_path, options):
    path = fakes.save(tmp_path / "x.jpg", fakes.colour(shape=(256, 256)), quality=95, **options)
    content, shown = path.read_bytes(), np.asarray(Image.open(path))
    assert gap(read_frame(path).pixels, shown) == 0
    path.write_bytes(content[:-2] + bytes(20) + content[-2:])
    assert gap(read_frame(path).pixels, shown) == 0
    path.write_bytes(content[:-3000] + content[-2500:])
    with pytest.raises(ProductError, match="damaged"):
        read_frame(path)


def test_a_tile_that_a_sparse_tiff_leaves_out_is_missing(tmp_path):
    tiles = iter([fakes.ground(shape=(64, 64))] * 3 + [None])
    options = {"shape": (100, 100), "dtype": "u1", "tile": (64, 64), "extratags": [(42113, "s", 0, "0")]}
    tifffile.imwrite(tmp_path / "x.tif", tiles, compression="zlib", **options)
    missing = read_frame(tmp_path / "x.tif").missing
    assert missing[64:, 64:].all() and missing.sum() == 36 * 36


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 2}, {"progressive": True}])
@pytest.mark.parametrize("padding", [0, 2, 300])
def test_a_remark_on_a_jpegs_header_hides_no_damage_after_it(tmp_path, options, padding):
    path = fakes.save(tmp_path / "x.jpg", fakes.colour(shape=(256, 256)), quality=95, **options)
    shown = np.asarray(Image.open(path))
    content = path.read_bytes().replace(b"\xff\xdb", bytes(padding) + b"\xff\xdb", 1).replace(b"JFIF\0\1", b"JFIF\0\3")
    path.write_bytes(content)
    assert gap(read_frame(path).pixels, shown) == 0
    for damaged in (content[:5000] + content[-2:], content[:5000] + bytes(4096) + content[9096:]):
        path.write_bytes(damaged)
        with pytest.raises(ProductError, match="damaged"):
            read_frame(path)


@pytest.mark.parametrize(
    ("kind", "text", "marked"),
    [
        ("i2", "32767", True),
        ("i4", "2147483647", True),
        ("i2", "-9999.0", True),
        ("f4", "-9999.9", True),
        ("u1", "-9999", False),
    ],
)
def test_a_tiffs_no_data_value_counts_however_it_is_written(tmp_path, kind, text, marked):
    samples = fakes.ground().astype(kind)
    samples[:4, :4] = float(text) if marked else 0
    tifffile.imwrite(tmp_path / "x.tif", samples, extratags=[(42113, "s", 0, text)])
    missing = read_frame(tmp_path / "x.tif").missing
    assert missing.sum() == 16 if marked else missing is None


@pytest.mark.parametrize("constant", ["-9999.0 <DN>", '"-9999.0"', "(-9999.0, -9999.0, -9999.0)"])
def test_a_labels_missing_constant_counts_however_it_is_written(tmp_path, constant):
    samples = fakes.colour().astype("f4")
    samples[:4, :4] = -9999
    label = fakes.pds3(tmp_path / "x.IMG", samples, image_lines=f"MISSING_CONSTANT = {constant}")
    assert read_frame(label).missing.sum() == 16


@pytest.mark.parametrize("bits", range(9))
def test_a_picture_widened_by_any_power_of_two_gets_its_levels_back(bits):
    assert gap(read_frame(fakes.ground().astype("u2") << bits).pixels, fakes.ground()) == 0
