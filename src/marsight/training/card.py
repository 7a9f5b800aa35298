"""The model card, generated from what was measured."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import jinja2

from marsight.evaluation import Evaluation
from marsight.runtime.folder import ModelParts


class Comparison(NamedTuple):
    float32: Evaluation
    int8: Evaluation


def write_card(parts: ModelParts, comparisons: Mapping[tuple[str, str], Comparison]) -> str:
    """`comparisons` is keyed by data set and split."""
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["figure"] = lambda value: "-" if value is None else f"{value:.3f}"
    template = environment.from_string(Path(__file__).with_name("card.md.jinja").read_text("utf-8"))
    return template.render(parts=parts, comparisons=comparisons, **parts.provenance)
