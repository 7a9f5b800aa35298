"""The floors that the bundled model must keep, on real data and through the runtime."""

import numpy as np
import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image
from sklearn.datasets import load_sample_images

import marsight
from marsight.datasets.layouts import open_one
from marsight.runtime.evidence import evidence_map
from marsight.runtime.folder import locate


def test_terrain_and_area_on_ai4mars_val(model, data_root):
    scores = marsight.evaluate(data_root / "ai4mars", model, split="val")["ai4mars"]
    assert scores.terrain.miou >= 0.82
    assert scores.area.dangerous_called_safe <= 0.01
    assert scores.area.accuracy >= 0.79
    bolder = marsight.evaluate(data_root / "ai4mars", marsight.load(limits={"caution": 1}), split="val")["ai4mars"]
    assert bolder.area.accuracy >= 0.83 and bolder.area.dangerous_called_safe <= 0.03


def test_scenes_on_the_test_part(model, data_root):
    scores = marsight.evaluate(data_root, model, only="all-cameras")["all-cameras"]
    assert scores.scene.accuracy >= 0.93
    assert min(entry["recall"] for entry in scores.scene.classes.values()) >= 0.80


def test_no_real_product_that_cannot_be_judged_passes(model, data_root):
    unfit = ["derived/MSL_FLB_FLAT_V1.png", "derived/train_NLA_397681372EDR_F0020000AUT_04096M1.png", "pds4"]
    unfit += ["pds3/1p386874914mrnbr43p2551l7m1.img", "raw_msl/1399ML0068460000601687I01_DXXX.jpg"]
    assert [result.area for result in model.analyze([data_root / "products" / name for name in unfit])] == [
        "unknown"
    ] * 5


def test_a_hazcams_sky_and_a_wheel_are_not_hazards(model, data_root):
    products = data_root / "products"
    hazcams = ["raw_msl/FLA_397506083EDR_F0010008AUT_04096M_.JPG", "pds3/FLB_431397159EDR_F0141262FHAZ00323M1.IMG"]
    for result in model.analyze([products / name for name in hazcams]):
        assert (result.mask[:80] == 255).mean() > 0.95
    assert result.area == "report"  # in the first frame, shadowed ground reads as sand
    (wheel,) = model.analyze(products / "derived" / "0566MH0002590000201856E01_DRCL.JPG")
    assert not ((wheel.mask == 2) | (wheel.mask == 3)).any()


def test_it_is_small_and_holds_no_path_of_its_trainer():
    content = b"".join(path.read_bytes() for path in locate("onboard").iterdir())
    assert len(content) < 5e6
    assert b"site-packages" not in content


def test_onboard_msl_has_nasas_classes_on_the_same_encoder(model, data_root):
    msl, names = marsight.load("onboard-msl"), (data_root / "msl-v2.1" / "class_map.csv").read_text().splitlines()
    assert set(msl.classes) == {line.partition(",")[2] for line in names}
    assert (msl.parts.graph, msl.parts.terrain) == (model.parts.graph, model.parts.terrain)
    scores = marsight.evaluate(data_root / "msl-v2.1", msl)["msl-v2.1"].scene
    assert scores.accuracy > 0.745 and scores.sure_accuracy >= 0.93  # MSLNet's accuracy


def test_unseen_classes_are_learned_from_one_example(model, data_root):
    assert marsight.evaluate_few_shot(data_root / "msl-v1", 1, model, split="all")["msl-v1"].few_shot.accuracy >= 0.80


def test_a_photograph_from_earth_is_not_sure_and_does_not_pass(model, scenes):
    adapted = model.adapt({"fine": scenes["gravel"], "coarse": scenes["boulders"]})
    photographs = [*load_sample_images().filenames, get_sample_data("grace_hopper.jpg", asfileobj=False)]
    for each in (model, marsight.load("onboard-msl"), adapted):
        assert [(result.sure, result.action == "pass") for result in each.analyze(photographs)] == [(False, False)] * 3


def test_the_evidence_for_a_rover_part_lies_on_it(model, data_root):
    wheel = Image.open(data_root / "products" / "derived" / "0566MH0002590000201856E01_DRCL.JPG").resize((128, 128))
    for left, top in ((0, 0), (128, 128), (128, 0)):
        frame = Image.open(data_root / "products" / "raw_msl" / "1399ML0068480040601728E01_DXXX.jpg").resize((256, 256))
        frame.paste(wheel, (left, top))
        (analysis,) = model.map(lambda analysis: analysis, frame)
        found = evidence_map(model.parts.scene, analysis.outputs)
        assert analysis.result.scene == "artifacts"
        assert found[top // 32 :, left // 32 :][:4, :4].sum() > 0.5 * found.sum()


@pytest.mark.parametrize(("gamma", "cast"), [(2.2, 1), (1 / 2.2, 1), (1, (0.85, 1, 0.7))])
def test_tone_and_cast_seldom_change_a_scene_without_lowering_confidence(model, data_root, gamma, cast):
    pictures = [marsight.read_frame(sample.path).pixels for sample in open_one(data_root, "all-cameras").part("val")]
    changed = [(255 * (np.atleast_3d(picture) / 255) ** gamma * cast).round().astype(np.uint8) for picture in pictures]
    pairs = list(zip(model.analyze(pictures), model.analyze(changed), strict=True))
    assert np.mean([old.scene != new.scene and new.confidence >= old.confidence for old, new in pairs]) <= 0.05
    assert ("send", "pass") not in {(old.action, new.action) for old, new in pairs}
