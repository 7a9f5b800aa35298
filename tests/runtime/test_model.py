import io
import itertools

import numpy as np
import pytest
from PIL import ExifTags, Image

import marsight
from marsight.vocabulary import ACTIONS, SCENES
from tests import fakes


def one(model, source):
    (result,) = model.analyze(source)
    return result


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def test_a_result_agrees_with_itself(model, scenes):
    for result in model.analyze(list(scenes.values())):
        terrain = result.mask[result.mask != 255]
        assert result.error is None
        assert tuple(result.scores) == SCENES
        assert sum(result.scores.values()) == pytest.approx(1)
        assert result.confidence == result.scores[result.scene] == max(result.scores.values())
        assert result.sure == (result.confidence >= 0.9)
        assert set(np.unique(result.mask)) <= {0, 1, 2, 3, 255}
        assert result.ground == terrain.size / result.mask.size
        assert result.sand * terrain.size == pytest.approx((terrain == 2).sum())
        assert result.action == ACTIONS[result.area]


def test_a_file_an_array_and_a_pil_image_give_one_answer(model, scenes):
    path = scenes["dunes"]
    with Image.open(path) as image:
        first, *others = model.analyze([path, str(path), pixels(path), pixels(path).transpose(2, 0, 1), image])
    for other in others:
        assert other.scores == first.scores
        assert (other.mask == first.mask).all()


def test_neighbours_and_threads_do_not_change_an_answer(scenes):
    paths = list(scenes.values())
    alone = [one(marsight.load(threads=2), path).to_dict() for path in paths]
    for threads in (1, 3):
        together = [result.to_dict() for result in marsight.load(threads=threads).analyze(paths[::-1] * 2)]
        assert together == alone[::-1] * 2


def test_a_feed_is_not_read_ahead(model):
    asked = []
    feed = (asked.append(index) or fakes.ground(index) for index in itertools.count())
    assert len(list(itertools.islice(model.analyze(feed), 3))) == len(asked) == 3


def test_a_bad_file_is_a_result_and_the_rest_are_done(model, scenes, tmp_path):
    results = list(model.analyze([scenes["gravel"], tmp_path / fakes.mastcam_name(7), scenes["dunes"]]))
    assert [result.error is None for result in results] == [True, False, True]
    assert (results[1].area, results[1].action, results[1].sol, results[1].mask) == ("unknown", "report", 7, None)
    assert "no such file" in results[1].error


@pytest.mark.parametrize("shape", [(200, 630), (630, 200), (1022, 1022), (1200, 1648), (100, 3000), (16, 16), (1, 1)])
def test_the_mask_has_the_images_own_size(model, tmp_path, shape):
    assert one(model, fakes.save(tmp_path / "x.jpg", fakes.colour(shape=shape))).mask.shape == shape


UNFIT = {
    "black": np.zeros((256, 256), np.uint8),
    "white": np.full((256, 256, 3), 255, np.uint8),
    "grey": np.full((300, 400), 2000, np.uint16),
    "gradient": np.tile(np.arange(256, dtype=np.uint8), (256, 1)),
    "noise": np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8),
    "small noise": np.random.default_rng(0).integers(0, 256, (96, 96), np.uint8),
    "faint small noise": np.random.default_rng(0).integers(120, 128, (144, 160, 3), np.uint8),
    "a strip of noise": np.random.default_rng(0).integers(0, 256, (100, 400), np.uint8),
    "large noise": np.random.default_rng(0).integers(0, 256, (1024, 1024), np.uint8),
    "dark current": np.random.default_rng(0).poisson(300, (512, 512)).astype(np.uint16),
    "not a number": np.full((256, 256), np.nan),
    "transparent": np.dstack([fakes.colour(), np.zeros((128, 128), np.uint8)]),
    "thumbnail": fakes.ground(shape=(64, 64)),
    "strip": fakes.ground(shape=(20, 1000)),
}


@pytest.mark.parametrize("name", UNFIT)
def test_a_frame_that_cannot_be_judged_never_passes(model, name):
    result = one(model, UNFIT[name])
    assert (result.error, result.area, result.action, result.ground) == (None, "unknown", "report", 0)


def test_transparent_pixels_and_black_fill_are_not_terrain(model, scenes):
    picture = pixels(scenes["gravel"])
    alpha = np.full(picture.shape[:2], 255, np.uint8)
    alpha[300:400, 200:300] = 0
    assert (one(model, picture).mask[300:400, 200:300] != 255).all()
    assert (one(model, np.dstack([picture, alpha])).mask[300:400, 200:300] == 255).all()
    assert (one(model, np.pad(picture, ((0, 0), (64, 64), (0, 0)))).mask[:, :56] == 255).all()


def test_the_mask_of_a_turned_jpeg_lines_up_with_the_upright_picture(model, scenes, tmp_path):
    picture = pixels(scenes["boulders"])[:400]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    turned = fakes.save(tmp_path / "x.jpg", np.rot90(picture), exif=exif, quality=98)
    assert (one(model, turned).mask == one(model, picture).mask).mean() > 0.9


@pytest.mark.parametrize("name", ["gravel", "dunes", "boulders"])
def test_depth_and_cast_do_not_change_the_answer(model, scenes, name):
    picture = pixels(scenes[name])
    original = one(model, picture)
    for version in (picture.astype(np.uint16) * 16, (picture * (0.7, 1, 1)).astype(np.uint8), picture[..., 1]):
        result = one(model, version)
        assert (result.scene, result.area) == (original.scene, original.area)


def test_limits_move_the_verdict(model, scenes):
    assert one(model, scenes["boulders"]).area == "dangerous"
    lenient = marsight.load(limits={"big_rock_dangerous": 1, "sand_dangerous": 1})
    assert one(lenient, scenes["boulders"]).area == "report"


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"sand_reprot": 0.1}, 'did you mean "sand_report"'),
        ({"sand_report": 5}, "sand_report"),
        ({"sand_report": 0.5}, "above"),
    ],
)
def test_a_wrong_limit_is_named(limits, message):
    with pytest.raises(marsight.ModelError, match=message):
        marsight.load(limits=limits)


def test_what_is_no_image_is_not_called_a_damaged_one(model):
    with pytest.raises(TypeError, match="give a path"):
        next(model.analyze(io.BytesIO(b"line\nline")))
    assert "a list is not an image" in next(model.analyze([[1, 2]])).error
