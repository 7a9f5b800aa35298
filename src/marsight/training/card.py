"""The model card, generated from what was measured."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from importlib.metadata import version
from operator import getitem

import jinja2

from marsight.evaluation import Evaluation
from marsight.runtime.folder import ModelParts


def with_card(
    parts: ModelParts, template: str, evaluations: Mapping[tuple[str, str], Mapping[str, Evaluation]], **more: object
) -> ModelParts:
    """`evaluations` is keyed by data set and split, and then by the heading of its column."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("marsight.training", "cards"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["figure"] = lambda value: "-" if value is None else f"{value:.3f}"
    environment.filters["at"] = lambda evaluation, path: reduce(getitem, path, evaluation.to_dict())
    card = environment.get_template(f"{template}.md.jinja").render(
        parts=parts, evaluations=evaluations, **parts.provenance, **more
    )
    return replace(parts, card=card)


def versions() -> dict[str, str]:
    return {name: version(name) for name in ("marsight", "torch", "timm", "onnxruntime")}
