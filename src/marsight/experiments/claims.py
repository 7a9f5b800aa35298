"""Whether a paper's claim holds on our data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from marsight.evaluation.metrics import mean_interval

Verdict = Literal["holds", "does not hold", "not decidable at this budget"]
RULES = (
    "A figure holds if ours reaches it, and does not if our whole 95% interval is below it. A lead holds if its "
    "interval, taken frame by frame, is above zero; it does not if that interval excludes the paper's lead. A model "
    "whose training the budget cut short is never judged to have fallen short. All else is not decidable."
)


@dataclass(frozen=True)
class Claim:
    claim: str
    verdict: Verdict
    evidence: str


@dataclass(frozen=True)
class Measured:
    """A model's score, with the paper's."""

    name: str
    value: float
    interval: tuple[float, float]
    paper: float
    in_full: bool
    """Whether it was trained as long as the paper asks."""
    by_frame: Sequence[float] = ()
    weights: Sequence[float] | None = None


def reaches(claim: str, score: Measured) -> Claim:
    low, high = score.interval
    evidence = f"{score.value:.3f} ({low:.3f} to {high:.3f}) against the paper's {score.paper:.4g}"
    short = high < score.paper
    if short and not score.in_full:
        evidence += "; the budget cut its training short"
    return Claim(claim, _verdict(holds=score.value >= score.paper, fails=short and score.in_full), f"{evidence}.")


def leads(claim: str, pairs: Sequence[tuple[Measured, Measured]]) -> Claim:
    """In each pair the first is claimed to be the better. The claim holds if all of them do."""
    verdicts, sentences = [], []
    for first, second in pairs:
        low, high = mean_interval(np.subtract(first.by_frame, second.by_frame), first.weights)
        claimed = first.paper - second.paper
        verdicts.append(_verdict(holds=low > 0 and second.in_full, fails=low <= 0 and high < claimed and first.in_full))
        sentences.append(
            f"{first.name} over {second.name}: {first.value - second.value:+.3f} ({low:+.3f} to {high:+.3f})"
            + (f" against the paper's {claimed:+.3f}." if claimed else ".")
        )
    if not all(score.in_full for pair in pairs for score in pair):
        sentences.append("The budget cut some of this training short.")
    return Claim(
        claim, _verdict(holds=set(verdicts) == {"holds"}, fails="does not hold" in verdicts), " ".join(sentences)
    )


def ranks(claim: str, scores: Sequence[Measured]) -> Claim:
    """That the models are in the order of the paper's figures."""
    return leads(claim, list(pairwise(sorted(scores, key=lambda score: -score.paper))))


def _verdict(*, holds: bool, fails: bool) -> Verdict:
    return "holds" if holds else "does not hold" if fails else "not decidable at this budget"
