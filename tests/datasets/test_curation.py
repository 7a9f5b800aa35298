import numpy as np
from PIL import Image

from marsight.datasets.curation import curate
from marsight.datasets.sample import Sample
from tests import fakes


def test_each_cause_drops_its_frame_and_no_file_is_touched(tmp_path):
    picture = fakes.ground(0, (256, 256))
    frames = {
        fakes.mastcam_name(1, kind="I"): (np.asarray(Image.fromarray(picture).reduce(2)), "version"),
        fakes.mastcam_name(1): (picture, None),
        "copy.png": (picture, "duplicate"),
        "darker.jpg": (picture // 2, "near-duplicate"),
        fakes.mastcam_name(1, 1): (fakes.ground(1), None),
        fakes.mastcam_name(1, 2): (fakes.ground(2), "cap"),
        fakes.mastcam_name(2): (fakes.ground(3), None),
        "flat.png": (np.full((128, 128), 90, np.uint8), "blank"),
        "small.png": (fakes.ground(4, (32, 32)), "tiny"),
    }
    paths = [fakes.save(tmp_path / name, pixels) for name, (pixels, _) in frames.items()]
    outcome = curate([Sample(path, "rocks") for path in [*paths, tmp_path / "gone.png"]])
    causes = {entry.sample.path.name: entry.cause for entry in outcome.dropped}
    causes |= {sample.path.name: None for sample in outcome.kept}
    assert causes == {name: cause for name, (_, cause) in frames.items()} | {"gone.png": "unreadable"}
    assert sorted(tmp_path.iterdir()) == sorted(paths)


def test_the_cap_is_for_each_class_and_a_blank_frame_may_be_invalid(tmp_path):
    pictures = {"rocks": fakes.ground(0), "regolith": fakes.ground(1), "invalid": np.zeros((128, 128), np.uint8)}
    samples = [
        Sample(fakes.save(tmp_path / fakes.mastcam_name(1, index), pixels), label)
        for index, (label, pixels) in enumerate(pictures.items())
    ]
    assert curate(samples, per_sol=1).kept == samples
