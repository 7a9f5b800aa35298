"""From a network's outputs to the mask, its shares and the verdict."""

from dataclasses import dataclass

import numpy as np

from marsight.arrays import Bytes, Floats
from marsight.products import Frame
from marsight.runtime import quality, terrain
from marsight.runtime.area import Shares, Verdict, apply_rule_carefully, at_least_as_careful, learned_verdict
from marsight.runtime.folder import ModelParts
from marsight.runtime.outputs import Outputs
from marsight.vocabulary import NOT_TERRAIN

_TOO_STRANGE = 0.3


@dataclass(frozen=True)
class Ground:
    """Each is None if the model lacks that part."""

    codes: Bytes | None = None
    """The mask, before it is enlarged to the image's size."""
    shares: Shares | None = None
    verdict: Verdict | None = None


def read_ground(parts: ModelParts, frame: Frame, grey: Bytes, outputs: Outputs) -> Ground:
    """`grey` is the frame at the network's size."""
    logits = outputs.terrain if parts.terrain else None
    if logits is None and outputs.area is None:
        return Ground()
    unfit = quality.too_small(frame.shape) or quality.blank(frame, grey)
    verdict = Verdict("unknown", unfit) if unfit else None if outputs.area is None else learned_verdict(outputs.area)
    codes = shares = None
    if parts.terrain and logits is not None:
        settings = parts.terrain
        codes = np.full((1, 1), NOT_TERRAIN, np.uint8) if unfit else _codes(logits, settings, frame, grey)
        shares = terrain.shares_at(codes, frame.shape)
        if parts.area and not unfit:
            expected = terrain.expected_shares(logits, settings)
            ruled = apply_rule_carefully(shares, expected, parts.area, settings.caution_at(outputs.strength_of_damage))
            verdict = at_least_as_careful(verdict, ruled) if verdict else ruled
    if verdict and verdict.area == "safe":
        verdict = _if_invalid_or_strange(parts, outputs) or quality.if_damaged(outputs.strength_of_damage) or verdict
    return Ground(codes, shares, verdict if parts.area else None)


def _codes(logits: Floats, settings: terrain.TerrainSettings, frame: Frame, grey: Bytes) -> Bytes:
    """The mask at the logits' size, or at that of the frame's missing pixels if it has any."""
    codes = terrain.classify(logits, settings)
    step = len(grey) // len(codes)
    if (border := terrain.black_border(grey[::step, ::step])) is not None:
        codes[border] = NOT_TERRAIN
    if frame.missing is not None:
        codes = terrain.resize_codes(codes, (len(frame.missing), frame.missing.shape[1]))
        codes[frame.missing] = NOT_TERRAIN
    return codes


def _if_invalid_or_strange(parts: ModelParts, outputs: Outputs) -> Verdict | None:
    if parts.scene and (judge := parts.scene.judge_of_invalid) and outputs.embedding is not None:
        answer = next(judge.answers(outputs.embedding[None]))
        if answer["scene"] == "invalid":
            return Verdict("unknown", f"The scene is invalid ({answer['confidence']:.0%}): no near ground to judge.")
        if judge.strangeness(outputs.embedding) >= _TOO_STRANGE:
            return Verdict("report", "The frame is unlike any that the model was trained on.")
    return None
