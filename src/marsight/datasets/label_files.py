"""Label files: CSV as spreadsheets save it, with a `file` and a `class` column."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from marsight.errors import MOST_FAULTS, DataError, refuse
from marsight.files import read_within
from marsight.spreadsheet import unguard
from marsight.vocabulary import SPLIT_NAMES, SPLITS, class_key

_HEADINGS = {
    **dict.fromkeys(("file", "filename", "file_name", "path", "image", "image_name", "name"), "file"),
    **dict.fromkeys(("class", "label", "scene", "category"), "class"),
}
# A quotation mark that is not closed takes in the rows after it, up to the next one or the file's end.
_END = "\uffff"
_SWALLOWED_ROW = re.compile(r"\n.*\.(jpe?g|png|tiff?|img|lbl|xml)\s*[,;\t|]", re.IGNORECASE)
_READ = ("file", "class", "split", "sol", "site", "camera")


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet counts rows."""
    file: str
    label: str
    split: str | None
    columns: Mapping[str, str]


def known_classes(labels: Sequence[tuple[str, str]], classes: Sequence[str]) -> list[str]:
    """Spell each label as in `classes`. `labels` are (where it stands, label) pairs."""
    known = {class_key(name): name for name in classes}
    faults: list[str] = []
    for place, label in labels:
        if not label:
            faults.append(f"{place}: the class is empty")
        elif class_key(label) not in known:
            near = difflib.get_close_matches(class_key(label), known, n=1) if len(faults) < MOST_FAULTS else []
            hint = f'did you mean "{known[near[0]]}"?' if near else f"the classes are {', '.join(classes) or 'none'}"
            faults.append(f'{place}: unknown class "{label}"; {hint}')
    refuse(faults)
    return [known[class_key(label)] for _, label in labels]


def read_rows(path: Path) -> list[Row]:
    """Read a label file. The first spelling of a class stands for all its others.

    A list of frames that are still to be labelled has every class empty. One that has some of them empty is refused.
    """
    headings, records = _table(path)
    class_column = headings.index("class")
    labelled = any("".join(record[class_column : class_column + 1]).strip() for _, record in records)
    spellings: dict[str, str] = {}
    rows, faults = [], []
    for number, record in records:
        cells = {
            heading or f"column {place}": unguard(cell.strip())
            for place, (heading, cell) in enumerate(zip(headings, record, strict=False), 1)
            if heading or cell.strip()
        }
        file, label = cells.pop("file", "").replace("\\", "/"), cells.pop("class", "")
        if (_HEADINGS.get(class_key(file)), _HEADINGS.get(class_key(label))) == ("file", "class"):
            continue  # the header again, where two sheets were joined
        split = cells.pop("split", "").lower()
        split = SPLIT_NAMES.get(split, split)
        if any(cell.strip() for cell in record[len(headings) :]):
            faults.append((number, "it has more cells than the header; quote a name that holds the separator"))
        elif not file or (labelled and not label):
            faults.append((number, f"the {'class' if file else 'file'} is empty"))
        elif split and split not in SPLITS:
            faults.append((number, f'unknown split "{split}"; use {", ".join(SPLITS)}'))
        elif fault := _tidy_numbers(cells):
            faults.append((number, fault))
        else:
            rows.append(Row(number, file, spellings.setdefault(class_key(label), label), split or None, cells))
    refuse_rows(path, faults)
    if not rows:
        raise DataError(f"{path} has a header but no rows")
    return rows


def refuse_rows(path: Path, faults: Iterable[tuple[int, str]]) -> None:
    refuse([f"{path}, row {number}: {fault}" for number, fault in faults])


def _tidy_numbers(cells: dict[str, str]) -> str | None:
    for column in ("sol", "site"):
        if cells.get(column, "").lower() in ("na", "n/a", "nan", "#n/a"):
            cells[column] = ""
        if text := cells.get(column):
            # A whole number, perhaps with its thousands grouped or a zero fraction.
            found = re.fullmatch(r"(\d{1,3}(?:[\s,.']\d{3})+|\d{1,9})(?:[.,]0{1,2})?", text)
            if not found:
                return f'the {column} "{text}" is not a whole number'
            cells[column] = re.sub(r"\D", "", found[1])
    return None


def _table(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header is the first row with both needed headings, under whichever separator gives one."""
    try:
        text = read_within(path, 512, DataError).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f'{path} is a workbook, or is not UTF-8 text; save it as "CSV UTF-8"') from None
    for separator in ",;\t|":
        lines = io.StringIO(f"{text}\n{_END}", newline=None)
        records = enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1)
        try:
            for _, record in records:
                headings = _headings(path, record)
                if "file" in headings and "class" in headings and _END not in record[-1]:
                    *body, last = [(number, cells) for number, cells in records if "".join(cells).strip()]
                    open_quotes = [number for number, cells in body if any(map(_SWALLOWED_ROW.search, cells))]
                    open_quotes += [] if last[1] == [_END] else [last[0]]
                    refuse_rows(path, [(number, "a quotation mark is not closed") for number in open_quotes])
                    return headings, body
        except csv.Error as error:
            raise DataError(f"{path} cannot be read as CSV: {error}") from error
    raise DataError(f'{path} has no header row with a "file" and a "class" column')


def _headings(path: Path, record: list[str]) -> list[str]:
    """Of several columns that could be the file or the class, the one whose heading is listed first is taken."""
    headings = [class_key(cell) for cell in record]
    for meaning in ("file", "class"):
        if taken := next((name for name in _HEADINGS if _HEADINGS[name] == meaning and name in headings), None):
            headings = [meaning if heading == taken else heading for heading in headings]
    if "file" in headings and "class" in headings:
        for heading in filter(None, headings):
            if headings.count(heading) > 1:
                raise DataError(f'{path} has two "{heading}" columns; remove or rename one')
    return [key if key in _READ else unguard(cell.strip()) for key, cell in zip(headings, record, strict=True)]
