from collections import Counter

import numpy as np
import pytest
from PIL import Image

import marsight
from marsight import DataError
from marsight.datasets.layouts import open_data, open_one
from marsight.datasets.masks import AI4MARS, ANY_ROCK, MARSSCAPES, read_mask
from tests import fakes


def sizes(dataset):
    return dict(Counter(sample.split for sample in dataset.samples))


@pytest.mark.parametrize("level", ["msl/ncam", "msl"])
def test_both_releases_of_ai4mars_are_split_by_site(tmp_path, level):
    assert sizes(open_one(fakes.ai4mars(tmp_path, level))) == {"train": 9, "val": 2, "test": 1}


def test_msl_keeps_its_own_class_names(tmp_path):
    assert open_one(fakes.msl_v2(tmp_path)).classes == ["Artifact", "Nearby surface", "Sand", "Wheel"]


def test_a_folder_for_each_class_may_sit_below_splits(tmp_path):
    for name in ("train/veins/a.png", "train/plain/b.png", "Val/Veins/c.png"):
        fakes.save(tmp_path / name, fakes.ground())
    dataset = open_one(tmp_path)
    assert (len(dataset.classes), sizes(dataset)) == (2, {"train": 2, "val": 1})


def test_images_meet_their_masks_by_name_and_an_orphan_is_named(tmp_path):
    for name in ("images/a.jpg", "images/b.jpg", "images/c.jpg", "masks/a.png", "masks/C.png"):
        fakes.save(tmp_path / name, fakes.terrain_mask(1))
    with pytest.raises(DataError, match=r"no mask of the same name for \S*b\.jpg"):
        open_one(tmp_path)
    (tmp_path / "images" / "b.jpg").unlink()
    assert [(s.path.name, s.mask.name) for s in open_one(tmp_path).samples] == [("a.jpg", "a.png"), ("c.jpg", "C.png")]


@pytest.mark.parametrize(
    ("mode", "suffix"), [("L", "png"), ("P", "png"), ("RGB", "png"), ("I;16", "png"), ("I", "tif")]
)
def test_a_mask_has_the_same_classes_in_every_mode(tmp_path, mode, suffix):
    mask = fakes.terrain_mask(3)
    assert (read_mask(fakes.save(tmp_path / f"m.{suffix}", Image.fromarray(mask).convert(mode)), AI4MARS) == mask).all()


def test_an_unknown_mask_value_is_named(tmp_path):
    with pytest.raises(DataError, match="holds the value 9"):
        read_mask(fakes.save(tmp_path / "m.png", np.uint8([[0, 9]])), AI4MARS)


def test_a_folder_in_no_layout_is_refused(tmp_path):
    with pytest.raises(DataError, match="not a data set that marsight knows"):
        open_data(tmp_path)


def test_the_real_root_is_recognised(data_root):
    found = {dataset.name: dataset for dataset in open_data(data_root)}
    assert sizes(found["ai4mars"]) == {"train": 4395, "val": 579, "test": 322}
    assert sizes(found["msl-v2.1"]) == {"train": 2000, "val": 300, "test": 600}
    assert (found["marsscapes"].scheme, found["mars32k-rock"].scheme) == (MARSSCAPES, ANY_ROCK)
    assert {"all-cameras", "colour", "msl-v1"} <= set(found)


@pytest.mark.parametrize("codes", [(255, 2, 0), (255, 0)])
def test_a_grey_mask_that_was_packed_into_a_palette_keeps_its_classes(tmp_path, codes):
    indices = np.arange(36, dtype=np.uint8).reshape(6, 6) % len(codes)
    image = Image.fromarray(indices)
    image.putpalette(np.repeat(codes, 3).tolist())
    assert (read_mask(fakes.save(tmp_path / "x.png", image), AI4MARS) == np.take(codes, indices)).all()


@pytest.mark.parametrize("way", ["as shown", "as stored", "with the same tag"])
def test_a_turned_image_and_its_mask_line_up(model, scenes, tmp_path, way):
    picture, exif = np.asarray(Image.open(scenes["boulders"]))[:400], Image.Exif()
    exif[0x0112] = 6
    (result,) = model.analyze(fakes.save(tmp_path / "images" / "x.jpg", np.rot90(picture), exif=exif))
    mask = result.mask if way == "as shown" else np.rot90(result.mask)
    fakes.save(tmp_path / "masks" / "x.png", mask, **{"exif": exif} if way == "with the same tag" else {})
    assert marsight.evaluate(tmp_path, model)[tmp_path.name].terrain.pixel_accuracy == 1


def folders(root, *names):
    for name in names:
        fakes.save(root / name, fakes.ground())
    return root


def test_split_folders_take_the_names_that_label_files_take(tmp_path):
    dataset = open_one(folders(tmp_path / "a", "Training/x/1.png", "validation/x/2.png", "testing/x/3.png"))
    assert (dataset.classes, dataset.splits) == (["x"], ["train", "val", "test"])
    assert open_one(folders(tmp_path / "b", "valid/1.png", "invalid/2.png")).classes == ["invalid", "valid"]
    with pytest.raises(DataError, match="holdout lies beside a train folder"):
        open_one(folders(tmp_path / "c", "train/x/1.png", "holdout/x/2.png"))


def test_a_sols_folder_is_no_class(tmp_path):
    root = folders(tmp_path / "a", "sol_1/a.png", "SOL0002/b.png", f"00003/{fakes.mastcam_name(3)}")
    assert open_one(root, unlabelled=True).classes == []
    assert open_one(folders(tmp_path / "b", "0/a.png", "1/b.png")).classes == ["0", "1"]


def test_a_short_list_in_a_subfolder_does_not_pass_for_the_set_around_it(tmp_path):
    fakes.write_csv(tmp_path / "out" / "labels.csv", [("file", "class"), ("../x/1.png", "x")])
    assert len(open_one(folders(tmp_path, "x/1.png")).samples) == 1
    with pytest.raises(DataError, match="images that it does not list"):
        open_one(folders(tmp_path, "y/2.png"))


def test_what_is_transparent_in_a_mask_is_unlabelled(tmp_path):
    codes = fakes.terrain_mask(0)
    codes[:9] = 255
    layers = np.dstack([codes * (codes < 255)] * 3 + [np.uint8(255) * (codes < 255)])
    assert (read_mask(fakes.save(tmp_path / "x.png", layers), AI4MARS) == codes).all()


def in_colours(codes):
    return np.uint8([(68, 1, 84), (49, 104, 142), (53, 183, 121), (253, 231, 37)])[codes]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (lambda codes: in_colours(3 * (codes > 1)), "is in colour"),
        (lambda codes: codes + 1, "holds the value 4"),
        (lambda codes: Image.fromarray(in_colours(codes)).quantize(4), "renumbered"),
    ],
)
def test_masks_whose_codes_are_lost_are_not_taken_for_another_sets(tmp_path, saved, cause):
    for number, classes in enumerate(([0, 1, 2, 3], [1, 1, 3, 3], [0, 0, 2, 3])):
        fakes.save(tmp_path / "images" / f"1399_{number}.png", fakes.ground())
        fakes.save(tmp_path / "masks" / f"1399_{number}.png", saved(np.tile(np.uint8(classes), (128, 32))))
    with pytest.raises(DataError, match=cause):
        marsight.evaluate(tmp_path)
