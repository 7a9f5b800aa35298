"""marsight analyze, and marsight demo."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from marsight.cli.allocator import return_large_buffers
from marsight.cli.options import (
    LimitOption,
    ModelOption,
    PathsArgument,
    RowFormat,
    RowFormatOption,
    ThreadsOption,
    load_model,
)
from marsight.cli.printing import printable
from marsight.errors import MarsightError
from marsight.progress import progress_bar

if TYPE_CHECKING:
    from marsight.report.rows import Row, RowWriter
    from marsight.runtime.model import Model


def analyze(
    paths: PathsArgument,
    model: ModelOption = "onboard",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write results.csv, masks/ and report.html.")] = None,
    form: RowFormatOption = RowFormat.table,
    limit: LimitOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Give each image's scene, terrain and drive verdict."""
    from marsight.products import find_products

    return_large_buffers(1 << 19 if out else 1 << 21)  # masks and pictures to encode leave less room
    loaded = load_model(model, limit, threads)
    files = [file for path in paths for file in find_products(path)]
    if not files:
        raise MarsightError(f"there are no images or PDS products in {', '.join(paths)}")
    _run(loaded, files, out, form, "marsight report")


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the scenes and results go.")] = Path("demo"),
) -> None:
    """Render a few synthetic scenes and analyze them."""
    from marsight.demo import render_scenes

    files = [str(path) for path in render_scenes(out / "synthetic")]
    print("These scenes are synthetic, and no model was trained on them.", file=sys.stderr)
    _run(load_model("onboard"), files, out, RowFormat.table, "marsight demo: synthetic scenes, not pictures of Mars")


def _run(model: "Model", files: Sequence[str], out: Path | None, form: RowFormat, title: str) -> None:
    from marsight.report import rows
    from marsight.report.ownership import EARLIER

    stream: Iterable[Row]
    if out is None:
        stream = model.map(lambda analysis: analysis.result.to_dict(), files)
    else:
        from marsight.report.folder import stream_results

        stream = stream_results(model, files, out, title=title)
    if form is RowFormat.table:
        write = _table_writer(files)
    else:
        write = (rows.csv_writer if form is RowFormat.csv else rows.jsonl_writer)(sys.stdout)
    tally = Counter[str]()
    for row in progress_bar(stream, "Analyzing", len(files)):
        write(row)
        tally["failed" if row["error"] else row["area"] or "done"] += 1
    if len(files) > 1:
        print(
            f"{len(files)} files: {', '.join(f'{n} {verdict}' for verdict, n in tally.most_common())}", file=sys.stderr
        )
    if out is not None:
        print(f"Report: {out / 'report.html'}", file=sys.stderr)
        if (out / EARLIER).exists():
            print(f"Earlier results are kept in {out / EARLIER}", file=sys.stderr)
    raise typer.Exit(1 if tally["failed"] else 0)


def _table_writer(files: Sequence[str]) -> "RowWriter":
    """Rows appear as they are done, so the columns have fixed widths. The folder that all files share is left out."""
    folder, last = min(files), max(files)
    while folder and not (folder.endswith(os.sep) and last.startswith(folder)):
        folder = folder[:-1]
    shared = len(folder)
    width = min(max(4, *(len(file) - shared for file in files)), 64)

    def line(*cells: object) -> None:
        print(printable(f"{{:<{width}}}  {{:>5}}  {{:<12}}  {{:>5}}  {{:<9}}  {{:<6}}  {{}}".format(*cells)))

    def write(row: "Row") -> None:
        confidence = None if row["confidence"] is None else f"{row['confidence']:.2f}"
        reason = f"error: {row['error']}" if row["error"] else row["reason"]
        cells = row["path"][shared:], row["sol"], row["scene"], confidence, row["area"], row["action"], reason
        line(*("-" if cell is None else cell for cell in cells))

    line("file", "sol", "scene", "conf", "area", "action", "reason")
    return write
