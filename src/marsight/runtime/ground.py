"""From a network's outputs to the mask, its shares and the verdict."""

from dataclasses import dataclass

import numpy as np

from marsight.arrays import Bytes, Floats
from marsight.products import Frame
from marsight.runtime import quality, terrain
from marsight.runtime.area import Shares, Verdict, apply_rule_carefully, at_least_as_careful, learned_verdict
from marsight.runtime.folder import ModelParts
from marsight.runtime.network import Outputs
from marsight.vocabulary import NOT_TERRAIN


@dataclass(frozen=True)
class Ground:
    """Each is None if the model lacks that part."""

    mask: Bytes | None = None
    shares: Shares | None = None
    verdict: Verdict | None = None


def read_ground(parts: ModelParts, frame: Frame, grey: Bytes, outputs: Outputs) -> Ground:
    """`grey` is the frame at the network's size."""
    logits = outputs.terrain if parts.terrain else None
    if logits is None and outputs.area is None:
        return Ground()
    unfit = quality.too_small(frame.shape) or quality.blank(grey)
    verdict = Verdict("unknown", unfit) if unfit else None if outputs.area is None else learned_verdict(outputs.area)
    mask = shares = None
    if parts.terrain and logits is not None:
        mask = np.full(frame.shape, NOT_TERRAIN, np.uint8) if unfit else _mask(logits, parts.terrain, frame, grey)
        shares = Shares.of(mask)
        if parts.area and not unfit:
            expected = terrain.expected_shares(logits, parts.terrain)
            ruled = apply_rule_carefully(shares, expected, parts.area, parts.terrain.caution)
            verdict = at_least_as_careful(verdict, ruled) if verdict else ruled
    if verdict and verdict.area == "safe":
        verdict = _if_invalid(parts, outputs) or verdict
    return Ground(mask, shares, verdict if parts.area else None)


def _mask(logits: Floats, settings: terrain.TerrainSettings, frame: Frame, grey: Bytes) -> Bytes:
    codes = terrain.classify(logits, settings)
    step = len(grey) // len(codes)
    if (border := terrain.black_border(grey[::step, ::step])) is not None:
        codes[border] = NOT_TERRAIN
    mask = terrain.resize_codes(codes, frame.shape)
    if frame.missing is not None:
        mask[frame.missing] = NOT_TERRAIN
    return mask


def _if_invalid(parts: ModelParts, outputs: Outputs) -> Verdict | None:
    if parts.scene and (judge := parts.scene.judge_of_invalid) and outputs.embedding is not None:
        scores = judge.scores(outputs.embedding)
        if scores.get("invalid") == max(scores.values()):
            return Verdict("unknown", f"The scene is invalid ({scores['invalid']:.0%}): no near ground to judge.")
    return None
