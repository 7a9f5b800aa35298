"""The paper's figures 11 to 18, from our models."""

from pathlib import Path

from marsight.experiments.figures import Figures
from marsight.experiments.report import Figure
from marsight.experiments.scenes import paper
from marsight.experiments.scenes.findings import Findings
from marsight.experiments.scenes.plan import LITERAL, META_METHODS, SHOTS, TRAINED, TUNED
from marsight.runtime.preprocessing import Preprocessing

_MOST_MISTAKES = 36


def draw(found: Findings, out: Path) -> list[Figure]:
    figures, mtl = Figures(out), (LITERAL, "maml")
    names = ("resnet50-scratch", "resnet50", LITERAL, TRAINED, TUNED)
    panels = {
        f"{name}: {key}": {part: (found.models[name]["history"], f"{part}_{key}") for part in ("train", "val")}
        for key in ("accuracy", "loss")
        for name in names
    }
    figures.curves("training", "Training curves (the paper's figures 11 to 13).", panels, len(names))
    panels = {
        base: {method: (found.few_shot[base][method]["history"], "train_loss") for method in META_METHODS}
        for base in (LITERAL, TRAINED)
    }
    figures.curves("meta-training", "The queries' loss in 5-shot meta-training, for the first seed.", panels, 2)

    whole = {name: found.models[name]["test"]["confusion"] for name in (LITERAL, found.best)}
    whole[f"{LITERAL}-maml"] = found.whole(mtl)["test"]["confusion"]
    figures.confusions("confusion", "On the test frames (figure 14).", whole)
    few = {f"{shots}-shot": (found.episodes(mtl, shots) or {})["confusion"] for shots in SHOTS}
    figures.confusions("few-shot-confusion", "SE-ResNet-MTL over all known-class episodes (figures 17 and 18).", few)

    entries = {"maml, no gates": ("resnet50", "maml")} | {method: (LITERAL, method) for method in META_METHODS}
    bars = {
        f"{shots}-shot": {
            "ours": {name: (found.episodes(entry, shots) or {})["accuracy"] for name, entry in entries.items()},
            "the paper's": {name: paper.FEW_SHOT[entry][shots][0] for name, entry in entries.items()},
        }
        for shots in SHOTS
    }
    figures.bars("few-shot", "Few-shot accuracy on known classes (figure 16).", bars)

    answered = zip(found.dataset.part("test"), found.models[LITERAL]["answers"], strict=True)
    wrong = [(sample, answer) for sample, answer in answered if answer != sample.label]
    view = Preprocessing(method="rgb-imagenet", side=224)
    pictures = [
        (f"{sample.label} as {answer}\n{sample.path.stem[:24]}", view.picture(sample.read(view)))
        for sample, answer in wrong[:_MOST_MISTAKES]
    ]
    figures.sheet("mistakes", f"{len(pictures)} of {LITERAL}'s {len(wrong)} mistakes on test (figure 15).", pictures, 6)
    return figures.made
