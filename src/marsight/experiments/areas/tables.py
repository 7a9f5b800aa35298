"""The DeepLabV3+/EfficientNet paper's results with our figures, and the tables that it lacks."""

from collections import Counter
from dataclasses import asdict

from marsight.datasets.sample import Dataset
from marsight.evaluation.metrics import Confusion, wilson_interval
from marsight.evaluation.scores import AreaScores
from marsight.experiments.areas import pixels
from marsight.experiments.areas.plan import HYBRID, IMAGE_ALONE, SEGMENTERS
from marsight.experiments.report import Cell, Table
from marsight.experiments.stages import Record
from marsight.vocabulary import TERRAINS

PAPER_HYBRID, PAPER_IMAGE_ALONE = 0.971, 0.81
Row = dict[str, Cell]


def tables(dataset: Dataset, found: Record) -> dict[str, Table]:
    models = found["models"]
    segmenters = {name: models[name] for name in (*SEGMENTERS, "onboard")}
    hopeful = (
        "onboard trained on all of AI4Mars's training sites, and chose its thresholds on the sites of this test part."
    )
    return {
        "frames": Table("Frames", "No site is in two parts.", _frames(dataset)),
        "three-classes": Table(
            "Masks, in the paper's three classes",
            f'Soil and bedrock are its background. "Not terrain" on a labelled pixel is an error. {hopeful}',
            {name: _masks(model, pixels.THREE, paper=name == "deeplab-drn") for name, model in segmenters.items()},
        ),
        "four-classes": Table(
            "Masks, in our four classes",
            "Intervals come from drawing the test frames anew.",
            {name: _masks(model, TERRAINS, paper=False) for name, model in segmenters.items()},
        ),
        "areas": Table(
            "The area",
            f"The hybrid reads the masks of {found['best']}, the best base on val. The truth is the stated rule on the "
            "human mask. As deployed, a hybrid's verdict is never less careful than the rule on its own mask.",
            _areas(models, found["best"]),
        ),
        "cost": Table(
            "Cost",
            "At each model's own side. Time is from file to result on this machine's CPU.",
            {name: _cost(model) for name, model in models.items()},
        ),
        "mars32k-rock": Table(
            "Rock masks of Mars32k, the paper's own image source",
            "Colour Mastcam frames, on which no model trained. Bedrock and big rock both count as rock. Empty if the "
            "data root has no such set.",
            {name: _rocks(model["rocks"]) for name, model in segmenters.items() if model["rocks"]},
        ),
        "traverse": Table(
            "Simulated traverses",
            "On maps of the test frames. Hazards and flights are means of a drive, and distance of those that arrive.",
            {f"{name}: {way}": _drives(row) for name, ways in found["traverse"].items() for way, row in ways.items()},
        ),
    }


def _frames(dataset: Dataset) -> dict[str, Row]:
    counts = Counter(sample.split for sample in dataset.samples)
    return {
        split: {
            "Frames": Cell(counts[split], {"train": 480, "test": 130}.get(split)),
            "Sites": Cell(len({sample.site for sample in dataset.part(split)})),
        }
        for split in dataset.splits
    }


def _masks(model: Record, classes: tuple[str, ...], *, paper: bool) -> Row:
    counts, row = pixels.by_frame(model, len(classes)), {}
    for metric in pixels.METRICS:
        value, interval = pixels.score(counts, metric)
        row[metric] = Cell(value, pixels.PAPER[metric] if paper else None, interval)
    return row | {f"IoU, {name}": Cell(iou) for name, iou in zip(classes, Confusion(counts.sum(0)).iou, strict=False)}


def _area(scores: Record, theirs: float | None = None) -> Row:
    frames, missed = scores["frames"], scores["confusion"]["dangerous"]["safe"]
    return {
        "Accuracy": Cell(scores["accuracy"], theirs, wilson_interval(round(scores["accuracy"] * frames), frames)),
        "Dangerous called safe": Cell(scores["dangerous_called_safe"], None, scores["dangerous_called_safe_interval"]),
        "That is": Cell(f"{missed} of {scores['dangerous_frames']}"),
    }


def _areas(models: Record, best: str) -> dict[str, Row]:
    rule = models[best]["test"]["area"]
    return {
        "hybrid, EfficientNet's own answer": _area(models[HYBRID]["network_area"], PAPER_HYBRID),
        "hybrid, as deployed": _area(models[HYBRID]["test"]["area"]),
        "EfficientNet on the image alone": _area(models[IMAGE_ALONE]["test"]["area"], PAPER_IMAGE_ALONE),
        "the rule on the hybrid's mask": _area(rule),
        **{f"the rule on {name}": _area(models[name]["test"]["area"]) for name in SEGMENTERS if name != best},
        "always safe": _always_safe(models[best]),
        "onboard": _area(models["onboard"]["test"]["area"]),
    }


def _always_safe(model: Record) -> Row:
    return _area(asdict(AreaScores.of([(frame["truth"], "safe") for frame in model["frames"]])))


def _cost(model: Record) -> Row:
    row = {"Time, ms": Cell(model["latency_ms"])}
    if "cost" in model:
        row["Side"] = Cell(model["recipe"]["side"])
        row["Parameters, M"] = Cell(model["cost"]["parameters"] / 1e6)
        row["Multiply-adds, G"] = Cell(model["cost"]["multiply_adds"] / 1e9)
    return row


def _rocks(scores: Record) -> Row:
    figures = (scores[key] for key in ("pixel_accuracy", "class_accuracy", "miou", "fwiou"))
    return dict(zip(pixels.METRICS, map(Cell, figures), strict=True)) | {
        "IoU, rock": Cell(scores["classes"]["rock"]["iou"])
    }


def _drives(figures: Record) -> Row:
    keys = ("goals_reached", "hazards_entered", "steps_to_goal", "flights")
    row = {key.replace("_", " ").capitalize(): Cell(figures[key], None, figures[f"{key}_interval"]) for key in keys}
    return row | {"Maps": Cell(figures["maps"])}
