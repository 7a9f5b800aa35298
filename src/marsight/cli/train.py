"""marsight train."""

from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.allocator import keep_buffers
from marsight.cli.options import DevicesOption, SetOption
from marsight.cli.printing import printable_lines
from marsight.progress import progress_bar


def train(
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A bundled recipe, such as onboard, or a YAML file.")],
    data: Annotated[Path, typer.Option("--data", metavar="DATA", help="A labelled set, or a folder of sets.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model folder to make.")],
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint of a killed run.")] = False,
    only: SetOption = None,
    devices: DevicesOption = 1,
) -> None:
    """Train a model by a recipe, write its folder and print its card."""
    from marsight.training.tasks import train

    keep_buffers()
    model = train(recipe, data, out, only=only, resume=resume, devices=devices, track=progress_bar)
    print(printable_lines(model.parts.card))
