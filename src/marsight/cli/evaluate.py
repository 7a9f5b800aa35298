"""marsight evaluate."""

from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.options import (
    FormatOption,
    LimitOption,
    ModelOption,
    SetOption,
    SummaryFormat,
    ThreadsOption,
    load_model,
)
from marsight.cli.printing import print_summary
from marsight.progress import progress_bar


def evaluate(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A data set's folder, a label file, or a data root.")],
    model: ModelOption = "onboard",
    split: Annotated[
        str | None, typer.Option(metavar="S", help="train, val, test or all. By default test, else val, else all.")
    ] = None,
    only: SetOption = None,
    form: FormatOption = SummaryFormat.table,
    limit: LimitOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Score a model on labelled data."""
    from marsight import evaluation

    loaded = load_model(model, limit, threads)
    scores = evaluation.evaluate(data, loaded, split=split and split.lower(), only=only, track=progress_bar)
    print_summary({name: entry.to_dict() for name, entry in scores.items()}, form)
    raise typer.Exit(1 if any(entry.failed for entry in scores.values()) else 0)
