"""marsight index."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.options import PathsArgument, ThreadsOption
from marsight.progress import progress_bar


def index(
    paths: PathsArgument,
    out: Annotated[Path, typer.Option(metavar="ARCHIVE", help="The archive to make or update.")],
    model: Annotated[str | None, typer.Option(metavar="M", help="By default the archive's own, or onboard.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    rescore: Annotated[bool, typer.Option("--rescore", help="Change to a model on the same encoder.")] = False,
    threads: ThreadsOption = None,
) -> None:
    """Write each image's result and embedding to Parquet. A second run does only what has changed."""
    from marsight.archive import index

    changes = index(paths, out, model, scheduler=scheduler, rescore=rescore, threads=threads, track=progress_bar)
    print(", ".join(f"{count} {kind}" for kind, count in vars(changes).items()))
    if changes.failed:
        print("For the causes, run: marsight search ARCHIVE --verdict failed", file=sys.stderr)
        raise typer.Exit(1)
