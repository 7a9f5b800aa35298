"""marsight adapt."""

from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.options import ModelOption, load_model
from marsight.cli.printing import printable_lines


def adapt(
    examples: Annotated[Path, typer.Argument(metavar="EXAMPLES", help="Holds a folder of images for each class.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model folder to make.")],
    model: ModelOption = "onboard",
    keep_classes: Annotated[bool, typer.Option("--keep-classes", help="Add to the model's own classes.")] = False,
) -> None:
    """Learn new scenes from a few examples, and say how good the new model is."""
    from marsight.runtime.folder import check_free

    check_free(out)
    adapted = load_model(model).adapt(examples, keep_classes=keep_classes, name=out.resolve().name)
    adapted.save(out)
    print(printable_lines(adapted.parts.card))
