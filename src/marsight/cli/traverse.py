"""marsight traverse."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.options import FormatOption, LimitOption, ModelOption, SplitOption, SummaryFormat, load_model
from marsight.cli.printing import print_summary
from marsight.progress import progress_bar

_NO_ROUTE = "There is no route to the goal: every way is closed by ground that is dangerous or cannot be judged."


def traverse(
    data: Annotated[Path, typer.Option("--data", metavar="DATA", help="A data set with masks, or a data root.")],
    model: ModelOption = "onboard",
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Chooses the map.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write decisions.jsonl, replay.html, reports/.")
    ] = None,
    form: FormatOption = SummaryFormat.table,
    compare: Annotated[
        int | None, typer.Option(min=2, metavar="MAPS", help="Compare four ways of driving, over this many seeds.")
    ] = None,
    split: SplitOption = None,
    size: Annotated[int, typer.Option(help="Cells along the map's side.")] = 20,
    hazards: Annotated[float, typer.Option(help="The share of the cells that are dangerous.")] = 0.25,
    flights: Annotated[int, typer.Option(help="How often the aerial vehicle can fly.")] = 3,
    flight_range: Annotated[int, typer.Option(help="Cells of one flight, out and back.")] = 24,
    limit: LimitOption = None,
) -> None:
    """Simulate a drive over a seeded map of real frames, deciding by the model's verdicts."""
    from marsight import mission

    if compare and out:
        raise typer.BadParameter("it replays one drive; leave it out with --compare", param_hint="--out")
    settings = {"size": size, "hazards": hazards, "flights": flights, "flight_range": flight_range}
    course, loaded = mission.Course.checked(settings, "the map"), load_model(model, limit)
    if compare:
        seeds = range(seed, seed + compare)
        print_summary(
            {"ways": mission.compare(data, loaded, seeds=seeds, split=split, course=course, track=progress_bar)}, form
        )
        return
    score = mission.traverse(data, loaded, seed=seed, split=split, course=course, out=out)
    print_summary(score.to_dict(), form)
    if not score.reached_goal:
        print(_NO_ROUTE, file=sys.stderr)
    if out:
        print(f"Replay: {out / 'replay.html'}", file=sys.stderr)
