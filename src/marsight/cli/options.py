"""Options that several commands share."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from marsight.runtime.model import Model


class SummaryFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class RowFormat(StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


PathsArgument = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Images, PDS products, or folders of them.")
]
ArchiveArgument = Annotated[Path, typer.Argument(metavar="ARCHIVE", help="A folder that marsight index made.")]
RowFormatOption = Annotated[RowFormat, typer.Option("--format", case_sensitive=False, help="How to print.")]
ModelOption = Annotated[str, typer.Option("--model", metavar="M", help="A bundled model's name, or a model folder.")]
LimitOption = Annotated[
    list[str] | None,
    typer.Option(
        "--limit",
        metavar="NAME=SHARE",
        help="Change a threshold of the area rule: min_ground, sand_report, sand_dangerous, big_rock_report, "
        "big_rock_dangerous or caution. Repeat for several.",
    ),
]
ThreadsOption = Annotated[int | None, typer.Option(min=1, max=256, help="CPU threads; two at most by default.")]
SetOption = Annotated[str | None, typer.Option("--set", metavar="NAME", help="One set or list of a data root.")]
SplitOption = Annotated[
    str | None,
    typer.Option(metavar="S", parser=str.lower, help="train, val, test or all. By default test, else val, else all."),
]
DevicesOption = Annotated[int, typer.Option(min=1, help="GPUs, or without one CPU processes, to train on with DDP.")]
FormatOption = Annotated[
    SummaryFormat, typer.Option("--format", case_sensitive=False, help="How to print the figures.")
]


def load_model(model: str, limits: list[str] | None = None, threads: int | None = None) -> "Model":
    from marsight.runtime.folder import locate
    from marsight.runtime.model import load

    if locate(model) != Path(model) and Path(model, "model.json").exists():
        print(f"Using the bundled {model}. For the folder of that name, give --model ./{model}", file=sys.stderr)
    shares = {}
    for limit in limits or ():
        name, _, share = limit.partition("=")
        try:
            shares[name.strip()] = float(share)
        except ValueError:
            raise typer.BadParameter(f'"{limit}" is not like sand_report=0.1', param_hint="--limit") from None
    return load(model, limits=shares, threads=threads)
