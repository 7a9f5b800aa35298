"""A Result's fields as lines of CSV or JSON."""

import csv
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TextIO

from marsight.runtime.result import FIELDS
from marsight.spreadsheet import guard

Row = Mapping[str, Any]
RowWriter = Callable[[Row], object]


def csv_writer(stream: TextIO, fields: Sequence[str] = FIELDS) -> RowWriter:
    """Write the header, and return a function that writes a row. `scores` and `sure` are spelled as in JSON."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(fields)

    def cell(value: object) -> object:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | bool) else guard(value)

    return lambda row: writer.writerow(cell(row[name]) for name in fields)


def jsonl_writer(stream: TextIO) -> RowWriter:
    return lambda row: stream.write(json.dumps(row) + "\n")
