"""The paper's figures 6 and 9 to 14, from our models."""

from marsight.datasets.masks import read_mask
from marsight.datasets.sample import Dataset
from marsight.experiments.areas.plan import HYBRID, IMAGE_ALONE, SEGMENTERS
from marsight.experiments.figures import Figures
from marsight.experiments.report import Figure
from marsight.experiments.stages import Record, Stages
from marsight.report.masks import PALETTE
from marsight.runtime.model import load
from marsight.runtime.preprocessing import Preprocessing

_SHOWN = ("safe", "safe", "report", "dangerous", "dangerous", "dangerous")
_CURVES = {
    "train_loss": "loss, train",
    "val_accuracy": "pixel accuracy",
    "val_class_accuracy": "class accuracy",
    "val_miou": "mIoU",
    "val_fwiou": "FWIoU",
}


def draw(dataset: Dataset, models: Record, stages: Stages) -> list[Figure]:
    figures = Figures(stages.out)
    panels = {
        title: {name: (models[name]["history"]["segmenter"], key) for name in SEGMENTERS}
        for key, title in _CURVES.items()
    }
    figures.curves("segmenters", "The segmenters on val, in four classes (the paper's figures 9 to 11).", panels, 5)
    panels = {
        f"{name}: {key}": {part: (models[name]["history"]["classifier"], f"{part}_{key}") for part in ("train", "val")}
        for name in (HYBRID, IMAGE_ALONE)
        for key in ("accuracy", "loss")
    }
    figures.curves("classifiers", "The area classifiers (figures 12 and 14).", panels, 4)
    areas = {name: models[name]["test"]["area"]["confusion"] for name in (IMAGE_ALONE, "onboard")}
    figures.confusions(
        "areas", "Areas of the test frames (figure 13).", {HYBRID: models[HYBRID]["network_area"]["confusion"]} | areas
    )

    truths = [frame["truth"] for frame in models[HYBRID]["frames"]]
    by_area = {
        area: iter([s for s, truth in zip(dataset.part("test"), truths, strict=True) if truth == area])
        for area in _SHOWN
    }
    shown = [(area, sample) for area in _SHOWN if (sample := next(by_area[area], None))]
    loaded = {name: load(stages.model(name)) for name in SEGMENTERS} | {"onboard": load()}
    view, pictures = Preprocessing(method="rgb-imagenet", side=256), []
    for area, sample in shown:
        assert sample.mask and dataset.scheme
        pictures.append((sample.path.stem[:24], view.picture(sample.read(view))))
        pictures.append((f"truth: {area}", PALETTE[read_mask(sample.mask, dataset.scheme)]))
        for name, model in loaded.items():
            result = next(model.analyze(sample.path))
            assert result.mask is not None
            pictures.append((f"{name}: {result.area}", PALETTE[result.mask]))
    caption = (
        "The first test frames of each true area (figure 6). Soil is light blue, bedrock dark blue, sand yellow and "
        "big rock orange. Black is unlabelled, or not terrain."
    )
    figures.sheet("masks", caption, pictures, 2 + len(loaded))
    return figures.made
