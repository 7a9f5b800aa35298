"""The area rule: from the shares of a mask to a verdict and its reason."""

import math
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from marsight.arrays import Bytes, Counts, Flags, Floats
from marsight.runtime.scene import softmax
from marsight.settings import Settings
from marsight.vocabulary import BIG_ROCK, NOT_TERRAIN, SAND, Area

JUDGED: tuple[Area, ...] = ("safe", "report", "dangerous")
"""From least to most careful, and in the order of a network's `area` logits."""


def _not_a_percentage(value: object) -> object:
    if isinstance(value, int | float) and 1 < value <= 100:
        raise ValueError(f"a share is from 0 to 1; for {value:g}%, give {value / 100:g}")
    return value


Share = Annotated[float, Field(gt=0, le=1), BeforeValidator(_not_a_percentage)]


class Limits(Settings):
    """Shares at which the verdict changes. `min_ground` is of the frame, the others of its terrain."""

    min_ground: Share = 0.10
    sand_report: Share = 0.05
    sand_dangerous: Share = 0.30
    big_rock_report: Share = 0.01
    big_rock_dangerous: Share = 0.05

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for hazard in ("sand", "big_rock"):
            report, dangerous = getattr(self, f"{hazard}_report"), getattr(self, f"{hazard}_dangerous")
            if report > dangerous:
                raise ValueError(f"{hazard}_report ({report}) is above {hazard}_dangerous ({dangerous}); set both")
        return self


@dataclass(frozen=True)
class Shares:
    ground: float
    sand: float
    big_rock: float

    @classmethod
    def of(cls, mask: Bytes, repeats: tuple[Counts, Counts] | None = None) -> Self:
        """With `repeats`, those of the mask that has each row and each column of this one so many times."""
        weights = None if repeats is None else [counts.astype(np.float64) for counts in repeats]

        def count(where: Flags) -> int:
            return int(
                np.count_nonzero(where) if weights is None else np.einsum("ij,j", where, weights[1]) @ weights[0]
            )

        terrain, size = (
            count(mask != NOT_TERRAIN),
            mask.size if repeats is None else int(repeats[0].sum() * repeats[1].sum()),
        )
        return cls(terrain / size, *(count(mask == code) / max(terrain, 1) for code in (SAND, BIG_ROCK)))


@dataclass(frozen=True)
class Verdict:
    area: Area
    reason: str


def apply_rule(shares: Shares, limits: Limits) -> Verdict:
    if shares.ground < limits.min_ground:
        return Verdict(
            "unknown", f"Only {_percent(shares.ground)} of the frame is terrain, under {_limit(limits.min_ground)}."
        )
    steps: list[tuple[Area, float, float]] = [
        ("dangerous", limits.sand_dangerous, limits.big_rock_dangerous),
        ("report", limits.sand_report, limits.big_rock_report),
    ]
    for area, sand_limit, rock_limit in steps:
        hazards = [("Sand", shares.sand, sand_limit), ("Big rock", shares.big_rock, rock_limit)]
        name, share, limit = max(hazards, key=lambda hazard: hazard[1] / hazard[2])
        if share >= limit:
            return Verdict(area, f"{name} is {_percent(share)} of the terrain, at or over {_limit(limit)}.")
    return Verdict(
        "safe",
        f"Sand is {_percent(shares.sand)} and big rock {_percent(shares.big_rock)} of the terrain, "
        f"under {_limit(limits.sand_report)} and {_limit(limits.big_rock_report)}.",
    )


def apply_rule_carefully(shares: Shares, expected: Shares, limits: Limits, caution: float) -> Verdict:
    """The rule, except that `safe` becomes `report` where hazards are likely though the mask does not show them.

    `expected` weighs every pixel by its probabilities, so it counts rocks and sand that were only the second guess.
    """
    verdict = apply_rule(shares, limits)
    if verdict.area == "safe":
        for name, share, limit in (
            ("sand", expected.sand, limits.sand_report),
            ("big rock", expected.big_rock, limits.big_rock_report),
        ):
            if share * caution >= limit:
                return Verdict("report", f"The model is unsure: {_percent(share)} of the terrain may be {name}.")
    return verdict


def learned_verdict(logits: Floats) -> Verdict:
    if not np.isfinite(logits).all():
        return Verdict("unknown", "The area network gave no number.")
    area = JUDGED[logits.argmax()]
    return Verdict(area, f"The area network says {area}, with {softmax(logits).max():.0%}.")


def at_least_as_careful(learned: Verdict, ruled: Verdict) -> Verdict:
    """A network may raise the rule's verdict on its mask, but never lower it."""
    order = ("safe", "report", "unknown", "dangerous")
    return ruled if ruled.area == "unknown" else max(ruled, learned, key=lambda verdict: order.index(verdict.area))


def _percent(share: float) -> str:
    """Rounded down, so that a share under a limit never prints as the limit."""
    return f"{math.floor(share * 1000 + 1e-9) / 10:.1f}%"


def _limit(share: float) -> str:
    return f"{share * 100:.4g}%"
