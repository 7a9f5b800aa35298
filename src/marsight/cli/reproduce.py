"""marsight reproduce."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.allocator import keep_buffers
from marsight.cli.options import DevicesOption
from marsight.progress import progress_bar


class Experiment(StrEnum):
    scenes = "scenes"
    areas = "areas"


class Budget(StrEnum):
    quick = "quick"
    cpu = "cpu"
    paper = "paper"


def reproduce(
    experiment: Annotated[
        Experiment, typer.Argument(case_sensitive=False, help="SE-ResNet-MTL, or DeepLabV3+/EfficientNet.")
    ],
    data: Annotated[Path, typer.Option(metavar="ROOT", help="A folder of data sets.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For results.json, report.html, figures and models.")],
    budget: Annotated[
        Budget, typer.Option(case_sensitive=False, help="Minutes; an hour or two; or the full setting, for a GPU.")
    ] = Budget.quick,
    devices: DevicesOption = 1,
) -> None:
    """Train a paper's models and measure its tables again. Run it again to go on after a kill."""
    from marsight import experiments

    keep_buffers()
    results = experiments.reproduce(
        experiment.value, data, out, budget=budget.value, devices=devices, track=progress_bar
    )
    for claim in results["claims"]:
        print(f"{claim['verdict']:<28}  {claim['claim']}")
    print(f"Report: {out / 'report.html'}", file=sys.stderr)
