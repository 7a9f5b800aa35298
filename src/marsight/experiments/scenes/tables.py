"""The paper's tables 2 to 7 with our figures, and the tables that it lacks."""

from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import mean

from marsight.experiments.report import Cell, Table
from marsight.experiments.scenes import paper
from marsight.experiments.scenes.findings import Entry, Findings
from marsight.experiments.scenes.plan import (
    ADAPTED,
    DINOV2,
    LIGHT,
    LITERAL,
    META_METHODS,
    META_RUNS,
    SHOTS,
    TRAINED,
    TUNED,
    with_activation,
)
from marsight.experiments.stages import Record

Row = dict[str, Cell]
CONTROLS = ("no-adaptation", "prototypes", "fine-tuning", "new-head")


def tables(found: Findings) -> dict[str, Table]:
    meta: list[Entry] = [(LITERAL, "maml"), ("resnet50", "maml"), *((LITERAL, method) for method in META_METHODS[1:])]
    meta += [entry for run in META_RUNS if (entry := (run.base, run.key)) not in meta]
    ablation = [(name, "new-head") for name in ("resnet50-scratch", "resnet50", LITERAL)]
    ablation += [("resnet50", "maml"), (LITERAL, "maml")]
    ablation += [(name, method) for name in (TRAINED, TUNED, DINOV2) for method in ("new-head", "maml")]
    light = [*((name, "new-head") for name in LIGHT), (LITERAL, "maml")]
    activations = _activations(found)
    return {
        "table-2": Table("Table 2: frames of each class", "Ours are not the paper's frames.", _counts(found)),
        "table-3": Table(
            "Table 3: the gates' activation",
            f"{LITERAL} freezes random gates, as the paper reads; {TRAINED} trains gates that start as the identity. "
            "The paper's accuracy is on the frames that chose its checkpoint, and ours on test frames.",
            _columns(activations, ["Accuracy", "Val accuracy", *paper.ACTIVATION_COLUMNS[1:5]]),
        ),
        "table-4": Table(
            "Table 4: the activation's gap and cost",
            "The gap is train accuracy less val accuracy. Our time is from file to result on this machine's CPU, and "
            "the paper's is of the network on an RTX 4060.",
            _columns(activations, ["Gap", "Time, ms", "Operations, G", "Parameters, M"]),
        ),
        "table-5": Table(
            "Table 5: few-shot methods, on known classes",
            "Five ways and 15 queries a class, from other sols than the support set. The paper has 10 episodes. A "
            "method adapts the head, unless its name ends in gates or everything.",
            {_name(entry): _few_shot(found, entry) | _episode_count(found, entry) for entry in meta},
        ),
        "table-6": Table(
            "Table 6: ablation",
            "Few-shot figures are on known classes. Precision, recall and F1 are means over the classes.",
            {_name(entry): _few_shot(found, entry) | _full_set(found, entry) for entry in ablation},
        ),
        "table-7": Table(
            "Table 7: light networks",
            "The paper does not say how these began. See the table of models for ours, and for their cost.",
            {_name(entry): _few_shot(found, entry) | _full_set(found, entry) for entry in light},
        ),
        "known-classes": Table(
            "What meta-learning adds on known classes",
            "no-adaptation ignores the support set. prototypes takes the nearest class mean by cosine. fine-tuning "
            "takes MAML's steps from the supervised head, and new-head more steps from zero, at a rate chosen on val.",
            _beside_controls(found, "known"),
        ),
        "unseen-classes": Table(
            "What meta-learning adds on unseen classes",
            "Five ways over MSL v1's classes, whose labels no model saw; one file an exposure, and queries from other "
            "sols than the support set. fine-tuning and the gradient methods start from their head for the five "
            "scenes, which is all that they learned if the body is frozen; new-head drops it. "
            "Empty if the data root lacks msl-v1.",
            _beside_controls(found, "unseen"),
        ),
        "models": Table(
            "Every supervised model",
            f"{found.best} is the best on val. Operations are at 224 pixels, and time is at the model's own side.",
            {name: _model(record) for name, record in found.models.items()},
        ),
        "classes": Table("Precision, recall and F1 by class", "On the test frames.", _by_class(found)),
    }


def _name(entry: Entry) -> str:
    return ", ".join(entry)


def _columns(rows: Mapping[str, Row], columns: Iterable[str]) -> dict[str, Row]:
    return {name: {column: row[column] for column in columns} for name, row in rows.items()}


def _counts(found: Findings) -> dict[str, Row]:
    counts = Counter((sample.label, sample.split) for sample in found.dataset.samples)
    rows = {}
    for name in found.dataset.classes:
        splits = {split.title(): counts[name, split] for split in found.dataset.splits}
        total, theirs = sum(splits.values()), paper.FRAMES.get(name)
        share = Cell(total / counts.total(), theirs and theirs / sum(paper.FRAMES.values()))
        rows[name] = {"Frames": Cell(total, theirs), "Share": share} | {key: Cell(n) for key, n in splits.items()}
    return rows


def _activations(found: Findings) -> dict[str, Row]:
    rows = {}
    for reading in (LITERAL, TRAINED):
        for activation, theirs in paper.ACTIVATIONS.items():
            model = found.models[with_activation(reading, activation)]
            epoch = model["history"][model["kept_epoch"] - 1]
            ours = (
                *(model["test"]["accuracy"], epoch["train_accuracy"], epoch["val_loss"], epoch["train_loss"]),
                *(model["kept_epoch"], epoch["train_accuracy"] - model["val"]["accuracy"], model["latency_ms"]),
            )
            rows[f"{reading}, {activation}"] = dict(
                zip(paper.ACTIVATION_COLUMNS, map(Cell, ours, theirs), strict=True)
            ) | {
                "Val accuracy": Cell(model["val"]["accuracy"], theirs[0]),
                "Operations, G": Cell(model["cost"]["operations"] / 1e9, paper.GIGA_OPERATIONS),
                "Parameters, M": Cell(model["cost"]["parameters"] / 1e6, paper.MEGA_PARAMETERS),
            }
    return rows


def _accuracy(scores: Record, theirs: float | str | None = None) -> Cell:
    return Cell(scores["accuracy"], theirs, scores["accuracy_interval"])


def _few_shot(found: Findings, entry: Entry) -> Row:
    row = {}
    for shots in SHOTS:
        theirs = paper.FEW_SHOT.get(entry, {}).get(shots)
        row[f"{shots}-shot"] = _accuracy(
            found.episodes(entry, shots) or {}, theirs and "{:.3f} ± {:.3f}".format(*theirs)
        )
    return row


def _episode_count(found: Findings, entry: Entry) -> Row:
    scores, plain = (found.episodes((entry[0], method), 1) or {} for method in (entry[1], "no-adaptation"))
    return {
        "Base with no adaptation": _accuracy(plain),
        "Episodes": Cell(scores["episodes"]),
        "Seeds": Cell(len(scores["seeds"])),
    }


def _full_set(found: Findings, entry: Entry) -> Row:
    test, theirs = found.whole(entry)["test"], paper.FULL_SET.get(entry, [None] * 4)
    present = [scores for scores in test["classes"].values() if scores["frames"]]
    return {"Accuracy": _accuracy(test, theirs[0])} | {
        key.title(): Cell(float(mean(scores[key] or 0 for scores in present)), figure)
        for key, figure in zip(("precision", "recall", "f1"), theirs[1:], strict=True)
    }


def _beside_controls(found: Findings, trial: str) -> dict[str, Row]:
    rows = {
        f"{model}, {shots}-shot": {
            method: _accuracy(scores)
            for method in (*CONTROLS, *META_METHODS, "maml-gates", "maml-everything")
            if method in found.few_shot[model] and (scores := found.episodes((model, method), shots, trial))
        }
        for model in (*ADAPTED, "onboard")
        if model in found.few_shot
        for shots in SHOTS
    }
    return {name: row for name, row in rows.items() if row}


def _model(model: Record) -> Row:
    row = {
        "Test": _accuracy(model["test"]),
        "Val": Cell(model["val"]["accuracy"]),
        "Time, ms": Cell(model["latency_ms"]),
    }
    if "recipe" not in model:
        return row | {"Began from": Cell("bundled")}
    return row | {
        "Began from": Cell("pretrained" if model["recipe"]["pretrained"] else "scratch"),
        "Trains": Cell(model["recipe"]["trains"]),
        "Side": Cell(model["recipe"]["side"]),
        "Epochs": Cell(len(model["history"])),
        "Parameters, M": Cell(model["cost"]["parameters"] / 1e6),
        "Operations, G": Cell(model["cost"]["operations"] / 1e9),
    }


def _by_class(found: Findings) -> dict[str, Row]:
    models = {name: found.models[name] for name in (LITERAL, TUNED, DINOV2)}
    models[f"{LITERAL}-maml"] = found.whole((LITERAL, "maml"))
    return {
        f"{name}, {scene}": {key.title(): Cell(value) for key, value in scores.items()}
        for name, model in models.items()
        for scene, scores in model["test"]["classes"].items()
    }
