"""Print figures for people (tables) or programs (CSV, JSON)."""

import csv
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from marsight.cli.options import SummaryFormat
from marsight.spreadsheet import guard


def printable(text: str) -> str:
    """A file or class name must not be able to move a terminal's cursor."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.rstrip("\n").split("\n")))


def print_summary(figures: Mapping[str, Any], form: SummaryFormat) -> None:
    """Print nested figures. CSV has one row a figure, named by its path of keys."""
    if form is SummaryFormat.json:
        print(json.dumps(figures, indent=2))
    elif form is SummaryFormat.csv:
        print_csv(("figure", "value"), _flattened(figures, ""))
    else:
        _print_tables(figures, "")


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(guard, row) for row in rows)


def _flattened(value: Any, name: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping | list | tuple):
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flattened(inner, f"{name}/{key}" if name else str(key))
    else:
        yield name, value


def _print_tables(figures: Mapping[str, Any], title: str) -> None:
    """Plain values as one table, then each mapping or list as a table or a section of its own."""
    plain = [[key, value] for key, value in figures.items() if value is not None and not isinstance(value, dict | list)]
    _print_table(title, [], plain)
    for key, value in figures.items():
        name = f"{title}: {key}" if title else key
        if isinstance(value, list) and value:
            _print_table(name, list(value[0]), [list(row.values()) for row in value])
        elif isinstance(value, dict) and _is_grid(value):
            columns = list(dict.fromkeys(column for row in value.values() for column in row))
            _print_table(
                name, ["", *columns], [[row, *(value[row].get(column) for column in columns)] for row in value]
            )
        elif isinstance(value, dict):
            _print_tables(value, name)


def _is_grid(value: Mapping[str, Any]) -> bool:
    return all(isinstance(row, dict) and not any(isinstance(c, dict) for c in row.values()) for row in value.values())


def _print_table(title: str, headings: list[str], rows: list[list[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, show_header=bool(headings), show_edge=False)
    for index, first in enumerate(rows[0]):
        heading = Text(printable(headings[index]) if headings else "")
        table.add_column(heading, justify="left" if isinstance(first, str) else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell_text(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else 400)
    if title:
        console.print(Text(printable(title), "bold"))
    console.print(table, "")


def cell_text(value: Any) -> str:
    if isinstance(value, tuple):
        return (", " if all(isinstance(item, str) for item in value) else " to ").join(map(cell_text, value)) or "-"
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else printable(str(value))
