"""The SE-ResNet-MTL paper's claims, each with a verdict."""

import numpy as np

from marsight.evaluation.metrics import mean_interval
from marsight.experiments.claims import Claim, Measured, leads, ranks, reaches
from marsight.experiments.scenes import paper
from marsight.experiments.scenes.findings import Entry, Findings
from marsight.experiments.scenes.plan import LIGHT, LITERAL, META_METHODS, SHOTS, with_activation
from marsight.experiments.stages import Record

_MTL = (LITERAL, "maml")


def claims(found: Findings) -> list[Claim]:
    scratch, transfer, gated = (
        _whole(found, name, found.models[name], paper.FULL_SET[name, "new-head"][0])
        for name in ("resnet50-scratch", "resnet50", LITERAL)
    )
    relu, *others = (
        _whole(found, name := with_activation(LITERAL, activation), found.models[name], figures[0])
        for activation, figures in paper.ACTIVATIONS.items()
    )
    verdicts = [
        _size(found.models[LITERAL]["cost"]),
        reaches("ResNet-50 from scratch reaches 78.11%", scratch),
        reaches("With transfer it reaches 93.53%", transfer),
        reaches("With SE gates it reaches 95.52%", gated),
        reaches(
            "The meta-trained model reaches 90.05% on the full set",
            _whole(found, LITERAL, found.whole(_MTL), paper.FULL_SET[_MTL][0]),
        ),
        leads("Transfer beats training from scratch", [(transfer, scratch)]),
        leads("SE gates add to transfer", [(gated, transfer)]),
        leads("ReLU is the best activation", [(relu, other) for other in others]),
    ]
    for shots in SHOTS:
        mtl = _episodes(found, _MTL, shots)
        methods = [("resnet50", "maml"), *((LITERAL, method) for method in META_METHODS)]
        theirs = paper.FEW_SHOT[LITERAL, "new-head"][shots][0]
        verdicts += [
            reaches(f"SE-ResNet-MTL reaches {mtl.paper:.1%} with {shots} shots".replace("1 shots", "1 shot"), mtl),
            ranks(f"The {shots}-shot ranking of table 5", [_episodes(found, entry, shots) for entry in methods]),
            leads(
                f"{shots}-shot MAML beats fine-tuning, read as a new head",
                [(mtl, _episodes(found, (LITERAL, "new-head"), shots))],
            ),
            leads(
                f"{shots}-shot MAML beats fine-tuning, read as from the trained head",
                [(mtl, _episodes(found, (LITERAL, "fine-tuning"), shots, theirs))],
            ),
            leads(
                f"{shots}-shot MAML beats the light networks with new heads",
                [(mtl, _episodes(found, (name, "new-head"), shots)) for name in LIGHT],
            ),
        ]
    return verdicts


def _size(cost: Record) -> Claim:
    ours = round(cost["parameters"] / 1e6, 2), round(cost["operations"] / 1e9, 2)
    return Claim(
        "SE-ResNet50 has 26.05 M parameters and takes 4.14 G operations",
        "holds" if ours == (paper.MEGA_PARAMETERS, paper.GIGA_OPERATIONS) else "does not hold",
        f"{ours[0]} M, with biases in the gates. {ours[1]} G, which is {cost['multiply_adds'] / 1e9:.2f} G "
        "multiply-adds, plus four for each value of a batch norm and one for each value pooled.",
    )


def _whole(found: Findings, name: str, record: Record, theirs: float) -> Measured:
    right = [float(answer == s.label) for answer, s in zip(record["answers"], found.dataset.part("test"), strict=True)]
    test = record["test"]
    return Measured(name, test["accuracy"], test["accuracy_interval"], theirs, found.models[name]["in_full"], right)


def _episodes(found: Findings, entry: Entry, shots: int, theirs: float | None = None) -> Measured:
    """Its interval is over frames, which is wider than that over episodes and says more about other data."""
    scores = found.episodes(entry, shots) or {}
    by_frame = (np.array(scores["right"]) / np.maximum(scores["asked"], 1)).tolist()
    return Measured(
        " with ".join(entry),
        scores["accuracy"],
        mean_interval(by_frame, scores["asked"]),
        theirs or paper.FEW_SHOT[entry][shots][0],
        found.models[entry[0]]["in_full"],
        by_frame,
        scores["asked"],
    )
