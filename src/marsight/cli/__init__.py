"""The command line: how a command starts, and how its end becomes an exit code."""

import io
import shlex
import sys
import warnings
from typing import NoReturn

from marsight.cli.signals import stop_cleanly
from marsight.errors import MarsightError

_CLOSED_PIPE = 141  # as a shell gives it
_EXTRA_OF_MODULE = {
    module: extra
    for extra, modules in {
        "train": "lightning matplotlib onnx onnxscript pooch requests scipy sklearn timm torch torchvision yaml",
        "archive": "dask distributed duckdb faiss fastapi pyarrow starlette uvicorn",
    }.items()
    for module in modules.split()
}


def main() -> None:
    stop_cleanly()  # before the slow imports, in which Ctrl-C would give a traceback
    from marsight.cli.commands import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)  # file names need not be valid text
    warnings.filterwarnings("ignore", module="PIL")  # they are about tags, and do not name the file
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
    from marsight.cli.printing import printable_lines

    print("error:", printable_lines(message), file=sys.stderr)
    sys.exit(2)
