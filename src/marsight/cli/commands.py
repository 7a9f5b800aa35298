"""The table of commands. Each parses, calls the library and prints; it imports what it needs when it runs."""

from typing import Annotated

import typer

from marsight.cli import adapt, analyze, dataset, evaluate, export, index, reproduce, review, search, train, traverse

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(analyze.demo)
app.command()(analyze.analyze)
app.command()(adapt.adapt)
app.command()(evaluate.evaluate)
app.command()(train.train)
app.command()(export.export)
app.command()(reproduce.reproduce)
app.command()(traverse.traverse)
app.command()(index.index)
app.command()(search.search)
app.command()(review.review)
app.add_typer(dataset.app, name="dataset")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"marsight {version('marsight')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """What a Mars rover image shows, what the ground is made of, and whether to drive on.

    Exit codes: 0, all done; 1, some files failed and the rest were done; 2, wrong usage.
    """
