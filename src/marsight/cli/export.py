"""marsight export."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.options import SetOption
from marsight.cli.printing import printable_lines
from marsight.progress import progress_bar


def export(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model folder.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model folder to make.")],
    int8: Annotated[bool, typer.Option("--int8", help="Quantize to 8 bits.")] = False,
    data: Annotated[
        Path | None, typer.Option("--data", metavar="DATA", help="Real frames; by default those it was trained on.")
    ] = None,
    only: SetOption = None,
    max_loss: Annotated[float, typer.Option(min=0, max=1, help="Of accuracy, mIoU or area accuracy.")] = 0.02,
    accept: Annotated[bool, typer.Option("--accept", help="Write it even if it is worse or slower.")] = False,
) -> None:
    """Make a model smaller and faster, and say what that costs."""
    if not int8:
        raise typer.BadParameter("give --int8; a model folder holds a plain ONNX graph already")
    from marsight.training.compression import export

    parts = export(model, out, data, only=only, max_loss=max_loss, accept=accept, track=progress_bar).parts
    if parts.name != out.resolve().name or "int8" not in parts.provenance:
        print(f"{model} is int8 already, and was copied as it is.", file=sys.stderr)
    print(printable_lines(parts.card.partition("The card of the float model")[0]))
