"""The DeepLabV3+/EfficientNet paper's claims, each with a verdict."""

from dataclasses import replace

from marsight.evaluation.metrics import wilson_interval
from marsight.experiments.areas import pixels
from marsight.experiments.areas.plan import HYBRID, IMAGE_ALONE, SEGMENTERS
from marsight.experiments.areas.tables import PAPER_HYBRID, PAPER_IMAGE_ALONE
from marsight.experiments.claims import Claim, Measured, leads, reaches
from marsight.experiments.stages import Record


def claims(models: Record, *, in_full: bool) -> list[Claim]:
    def masks(name: str, metric: str) -> Measured:
        value, interval = pixels.score(pixels.by_frame(models[name], len(pixels.THREE)), metric)
        return Measured(name, value, interval, pixels.PAPER[metric], in_full)

    def pixel_accuracy(name: str) -> Measured:
        counts = pixels.by_frame(models[name], len(pixels.THREE))
        labelled = counts.sum(axis=(1, 2))
        right = counts.trace(axis1=1, axis2=2) / labelled
        return replace(masks(name, "Pixel accuracy"), by_frame=right.tolist(), weights=labelled.tolist())

    def areas(
        name: str, theirs: float, key: str, truths: tuple[str, ...] = ("safe", "report", "dangerous")
    ) -> Measured:
        right = [float(f[key] == f["truth"]) for f in models[name]["frames"] if f["truth"] in truths]
        interval = wilson_interval(round(sum(right)), len(right)) or (0, 1)
        return Measured(name, sum(right) / max(len(right), 1), interval, theirs, in_full, right)

    hybrid, alone = areas(HYBRID, PAPER_HYBRID, "network"), areas(IMAGE_ALONE, PAPER_IMAGE_ALONE, "area")
    *others, drn = SEGMENTERS
    return [
        *(
            reaches(f"{metric} on DRN reaches {figure:.1%}", masks(drn, metric))
            for metric, figure in pixels.PAPER.items()
        ),
        leads(
            "DRN is the best base, by pixel accuracy", [(pixel_accuracy(drn), pixel_accuracy(name)) for name in others]
        ),
        reaches("The hybrid judges 97.1% of areas rightly", hybrid),
        reaches("The hybrid judges 96% of dangerous areas rightly", areas(HYBRID, 0.96, "network", ("dangerous",))),
        reaches("EfficientNet on the image alone reaches 81%", alone),
        leads("The hybrid beats EfficientNet on the image alone", [(hybrid, alone)]),
    ]
