"""marsight evaluate."""

from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.options import (
    FormatOption,
    LimitOption,
    ModelOption,
    SetOption,
    SplitOption,
    SummaryFormat,
    ThreadsOption,
    load_model,
)
from marsight.cli.printing import print_summary
from marsight.progress import progress_bar


def evaluate(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A data set's folder, a label file, or a data root.")],
    model: ModelOption = "onboard",
    split: SplitOption = None,
    shots: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Score adapting to K examples a class, over 600 episodes.")
    ] = None,
    only: SetOption = None,
    form: FormatOption = SummaryFormat.table,
    limit: LimitOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Score a model on labelled data."""
    from marsight import evaluation

    loaded = load_model(model, limit, threads)
    if shots:
        episodes = evaluation.evaluate_few_shot(data, shots, loaded, split=split, only=only, track=progress_bar)
        print_summary({name: entry.to_dict() for name, entry in episodes.items()}, form)
        return
    scores = evaluation.evaluate(data, loaded, split=split, only=only, track=progress_bar)
    print_summary({name: entry.to_dict() for name, entry in scores.items()}, form)
    raise typer.Exit(1 if any(entry.failed for entry in scores.values()) else 0)
