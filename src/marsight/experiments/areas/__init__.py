"""`marsight reproduce areas`: the DeepLabV3+/EfficientNet paper."""

from pathlib import Path

from marsight.datasets.layouts import open_data
from marsight.datasets.mask_sets import open_mask_set
from marsight.datasets.masks import ANY_ROCK
from marsight.experiments.areas.measuring import Bench
from marsight.experiments.areas.plan import IMAGE_ALONE, PLANS, SEGMENTERS, paper_sized
from marsight.experiments.areas.plates import draw
from marsight.experiments.areas.tables import tables
from marsight.experiments.areas.verdicts import claims
from marsight.experiments.report import Report
from marsight.experiments.stages import Budget, Record, Stages
from marsight.mission.world import Frames
from marsight.progress import Track
from marsight.runtime.area import Limits
from marsight.training.areas.learning import AreaLearner
from marsight.training.workspace import fingerprint


def run(data: Path, out: Path, budget: Budget, devices: int, track: Track) -> Record:
    plan, dataset = PLANS[budget], paper_sized(open_mask_set(data))
    rocks = next((found for found in open_data(data) if found.scheme is ANY_ROCK), None)
    Frames.of(dataset, "test", Limits())  # what would stop a later stage is refused now
    for name in track((*SEGMENTERS, IMAGE_ALONE), "Checking recipes and weights"):
        AreaLearner(plan.recipe(name), dataset, devices, track)
    record = {"experiment": "areas", "budget": budget, "data": fingerprint(dataset.samples)}
    stages = Stages.open(out, record, devices, track)
    found = Bench(stages, plan, dataset, rocks).measure_all()
    stages.clear_scratch()

    frames = {split: len(dataset.part(split)) for split in dataset.splits}
    notes = [
        f"Our set is not the paper's. It is {frames['train']} training, {frames['val']} val and {frames['test']} test "
        f"frames of {dataset.name}, split by site; the paper splits its own Mars32k labels at random. "
        "A verdict says whether a claim carries over, not whether the paper erred.",
        "The paper gives no rule for a true area, so we use ours. Its abstract's 99.84% is its training accuracy.",
        "DRN's own ImageNet weights are on no model hub. Its residual levels are seeded from ResNet-50, and its first "
        "levels learn to imitate that network's.",
        plan.note,
        "Intervals are at 95%. Each model is in the folder models/, ready for analyze, evaluate and traverse.",
    ]
    models = found["models"]
    verdicts, plates = claims(models, in_full=plan.in_full), draw(dataset, models, stages)
    report = Report("DeepLabV3+/EfficientNet, measured again", notes, verdicts, tables(dataset, found), plates)
    found["models"] = {name: {k: v for k, v in model.items() if k != "frames"} for name, model in models.items()}
    return report.write(
        out, record | {"data": {"set": dataset.name, "frames": frames}, "minutes": stages.minutes()} | found
    )
