"""The command line. A command parses, calls the library and prints; it imports what it needs when it runs."""

import io
import shlex
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from marsight.cli import adapt, analyze, dataset, evaluate, export, index, reproduce, review, search, train, traverse
from marsight.cli.printing import printable_lines
from marsight.cli.signals import stop_cleanly
from marsight.errors import MarsightError

_CLOSED_PIPE = 141  # as a shell gives it
_EXTRA_OF_MODULE = {
    module: extra
    for extra, modules in {
        "train": "lightning matplotlib onnx onnxscript pooch requests scipy sklearn timm torch torchvision yaml",
        "archive": "dask distributed duckdb faiss fastapi filelock pyarrow starlette uvicorn",
    }.items()
    for module in modules.split()
}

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


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)  # file names need not be valid text
    warnings.filterwarnings("ignore", module="PIL")  # they are about tags, and do not name the file
    stop_cleanly()
    try:
        app(prog_name="marsight")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # Typer's code for it is 1, which here says the rest was done
            sys.exit(_CLOSED_PIPE)
        raise
    except MarsightError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    except MemoryError:
        _fail("there is not enough memory for this job")
    except ModuleNotFoundError as error:
        if (extra := _EXTRA_OF_MODULE.get((error.name or "").partition(".")[0])) is None:
            raise
        # By this interpreter, whose pip finds marsight installed and fetches only the extra.
        _fail(f"this command needs {error.name}. Run: {shlex.quote(sys.executable)} -m pip install 'marsight[{extra}]'")


def _fail(message: str) -> NoReturn:
    print("error:", printable_lines(message), file=sys.stderr)
    sys.exit(2)
