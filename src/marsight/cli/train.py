"""marsight train."""

from pathlib import Path
from typing import Annotated

import typer

from marsight.progress import progress_bar


def train(
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A bundled recipe (onboard) or a YAML file.")],
    data: Annotated[Path, typer.Option(metavar="ROOT", help="A folder of data sets.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model folder to make.")],
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint of a killed run.")] = False,
) -> None:
    """Train a model, quantize it to int8 and print its card."""
    from marsight.training import onboard

    print(onboard.train(recipe, data, out, resume=resume, track=progress_bar).parts.card)
