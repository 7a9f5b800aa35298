"""The floors that the bundled model must keep, on real data and through the runtime."""

import marsight
from marsight.runtime.folder import locate


def test_terrain_and_area_on_ai4mars_val(model, data_root):
    scores = marsight.evaluate(data_root / "ai4mars", model, split="val")["ai4mars"]
    assert scores.terrain.miou >= 0.78
    assert scores.area.accuracy >= 0.83
    assert scores.area.dangerous_called_safe <= 0.03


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
        assert (result.mask[:100] == 255).mean() > 0.95
        assert result.area in ("safe", "report")  # one has shadowed ground that reads as sand
    (wheel,) = model.analyze(products / "derived" / "0566MH0002590000201856E01_DRCL.JPG")
    assert not ((wheel.mask == 2) | (wheel.mask == 3)).any()


def test_it_is_small_and_holds_no_path_of_its_trainer():
    content = b"".join(path.read_bytes() for path in locate("onboard").iterdir())
    assert len(content) < 5e6
    assert b"site-packages" not in content
