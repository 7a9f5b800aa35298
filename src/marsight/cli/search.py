"""marsight search."""

import re
import sys
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from marsight.cli.options import ArchiveArgument, RowFormat, RowFormatOption
from marsight.cli.printing import cell_text
from marsight.progress import progress_bar

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}
_DEFAULT_HITS = 20


def search(
    archive: ArchiveArgument,
    like: Annotated[Path | None, typer.Option(metavar="IMAGE", help="Rank by likeness to this image.")] = None,
    novel: Annotated[bool, typer.Option("--novel", help="Rank by novelty against earlier sols.")] = False,
    budget: Annotated[str | None, typer.Option(metavar="BYTES", help="Choose frames for a downlink, as 5MB.")] = None,
    scene: Annotated[str | None, typer.Option(metavar="S")] = None,
    verdict: Annotated[str | None, typer.Option(metavar="V", help="safe, report, dangerous, unknown, failed.")] = None,
    sol: Annotated[str | None, typer.Option(metavar="A:B", help="Sols from A to B, or A:, :B or one sol.")] = None,
    camera: Annotated[str | None, typer.Option(metavar="C", help="A camera's name, or its start.")] = None,
    confidence: Annotated[str | None, typer.Option(metavar="A:B", help="From A to B, or at least A.")] = None,
    top: Annotated[int | None, typer.Option(min=1, max=2**31, help="How many; 20 if ranked, else all.")] = None,
    form: RowFormatOption = RowFormat.table,
) -> None:
    """Find frames by example, novelty or what is known of them. Each exposure is listed once."""
    from marsight.archive.searching import HIT_FIELDS, open_archive
    from marsight.report import rows
    from marsight.runtime.result import FIELDS

    if (like is not None) + novel + (budget is not None) > 1:
        raise typer.BadParameter("give only one of --like, --novel and --budget")
    filters: dict[str, Any] = {"scene": scene, "verdict": verdict, "camera": camera}
    filters["first_sol"], filters["last_sol"] = _range(sol, int, "--sol")
    filters["min_confidence"], most = _range(confidence, float, "--confidence")
    filters["max_confidence"] = None if most == filters["min_confidence"] else most
    with open_archive(archive, progress_bar) as opened:
        if like is not None:
            hits = iter(opened.like(like, top or _DEFAULT_HITS, **filters))
        elif novel:
            hits = iter(opened.novel(top or _DEFAULT_HITS, **filters))
        elif budget is not None:
            hits = iter(opened.downlink(_bytes(budget), **filters))
        else:
            hits = iter(opened.find(top, **filters)) if top else opened.stream(**filters)
        found = (hit.to_dict() for hit in islice(hits, top))
        if form is RowFormat.table:
            measures = ["similarity"] if like else ["novelty"] if novel else ["novelty", "bytes"] if budget else []
            _print_hits(found, measures)
        else:
            fields = (*FIELDS, *HIT_FIELDS)
            write = rows.csv_writer(sys.stdout, fields) if form is RowFormat.csv else rows.jsonl_writer(sys.stdout)
            for row in found:
                write(row)


def _print_hits(found: Iterable[dict[str, Any]], measures: list[str]) -> None:
    """Rows appear as they are found, so the columns have fixed widths and the path comes last."""
    widths = dict.fromkeys(measures, 10) | {"sol": 5, "camera": 13, "scene": 14, "confidence": 10, "area": 9, "path": 0}
    count = 0
    for count, row in enumerate(found, 1):
        if count == 1:
            print("  ".join(name.ljust(width) for name, width in widths.items()))
        cells = [cell_text(row[name]).ljust(width) for name, width in widths.items()]
        print("  ".join(cells + ([f"error: {cell_text(row['error'])}"] if row["error"] else [])))
    if not count:
        print("No frame matches.", file=sys.stderr)


def _range(text: str | None, number: Callable[[str], float], option: str) -> tuple[float | None, float | None]:
    ends = re.split(r":|\.\.|(?<=\d)-", text or "", maxsplit=1)
    try:
        first, last = (number(end) if end.strip() else None for end in (ends[0], ends[-1]))
    except ValueError:
        raise typer.BadParameter(f'"{text}" is not a number or a range A:B', param_hint=option) from None
    return first, last


def _bytes(text: str) -> int:
    """A small b after a capital prefix is refused: it usually means bits."""
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?((?i:[kmg]i?)?)(B|(?<![KMG])b)?", text.strip())
    if not found:
        raise typer.BadParameter(f'"{text}" is not a size in bytes, such as 500kB or 2MiB', param_hint="--budget")
    return int(float(found[1]) * _UNITS[found[2].lower()])
