"""`marsight reproduce scenes`: the SE-ResNet-MTL paper."""

from pathlib import Path

from marsight.datasets import five_scenes
from marsight.datasets.scene_sets import open_scene_set
from marsight.experiments.report import Report
from marsight.experiments.scenes.findings import Findings
from marsight.experiments.scenes.measuring import measure_all
from marsight.experiments.scenes.models import Bench
from marsight.experiments.scenes.plan import BUDGET_NOTES, MODELS, PLANS
from marsight.experiments.scenes.plates import draw
from marsight.experiments.scenes.protocols import open_trials
from marsight.experiments.scenes.tables import tables
from marsight.experiments.scenes.verdicts import claims
from marsight.experiments.stages import Budget, Record, Stages
from marsight.progress import Track
from marsight.training.scenes.learning import build
from marsight.training.workspace import fingerprint


def run(data: Path, out: Path, budget: Budget, devices: int, track: Track) -> Record:
    plan, dataset = PLANS[budget], open_scene_set(data)
    trials = open_trials(dataset, data, plan.unseen_frames)
    for name in track(list(MODELS), "Checking recipes and weights"):
        build(plan.recipe(name), dataset, devices)
    record = {"experiment": "scenes", "budget": budget, "data": fingerprint(dataset.samples)}
    bench = Bench(Stages.open(out, record, devices, track), plan, dataset, trials)
    measured = measure_all(bench)
    bench.stages.clear_scratch()

    found = Findings(dataset, **measured)
    frames = {split: len(dataset.part(split)) for split in dataset.splits}
    notes = [
        f"Our set is not the paper's. It is {dataset.name}, with {frames['train']} training, {frames['val']} val and "
        f"{frames['test']} test frames. A verdict says whether a claim carries over, not whether the paper erred.",
        "The paper reports on the frames that chose its checkpoints. We choose on val and report on test.",
        BUDGET_NOTES[budget],
        "Intervals are at 95%. Each model is in the folder models/, ready for analyze, evaluate and adapt.",
    ]
    if dataset.name in five_scenes.NAMES:
        notes.insert(
            1, "Its labels are model-labelled. It mixes grey Navcam with colour frames; the paper's is Mastcam."
        )
    report = Report("SE-ResNet-MTL, measured again", notes, claims(found), tables(found), draw(found, out))
    summary = {"data": {"set": dataset.name, "frames": frames}, "minutes": bench.stages.minutes(), "best": found.best}
    return report.write(out, record | summary | _without_frame_counts(measured))


def _without_frame_counts(record: Record) -> Record:
    return {
        key: _without_frame_counts(value) if isinstance(value, dict) else value
        for key, value in record.items()
        if not (key in ("asked", "right") and isinstance(value, list))
    }
