"""The output folder of `analyze --out`: results.csv, masks/ and report.html."""

import errno
import io
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from marsight.files import staged
from marsight.products import Source
from marsight.report.masks import mask_png
from marsight.report.ownership import OwnFiles
from marsight.report.page import page_writer, picture_side
from marsight.report.pictures import page_pictures
from marsight.report.rows import Row, RowWriter, csv_writer
from marsight.runtime.model import Analysis, Model, expand

_RESULTS, _UNFINISHED, _MASKS, _PAGE = "results.csv", "results.unfinished.csv", "masks", "report.html"
_TITLE = "marsight report"
_FILES = OwnFiles(_MASKS, (_RESULTS, _UNFINISHED, _PAGE))


def write_results(
    model: Model, sources: Source | Iterable[Source], out: str | os.PathLike[str], *, title: str = _TITLE
) -> Path:
    """Analyze the sources into the folder `out`, and return the path of its page."""
    deque(stream_results(model, list(expand(sources)), Path(out), title=title), maxlen=0)
    return Path(out) / _PAGE


def stream_results(model: Model, products: Sequence[Source], out: Path, *, title: str = _TITLE) -> Iterator[Row]:
    """Like `write_results`, for single products, yielding each row once it is on disk.

    Earlier results of marsight in `out` are replaced once this run has ended with its files found, and nothing
    else is. An interrupted run leaves its finished rows in results.unfinished.csv.
    """
    _FILES.check(out, (Path(file) for file in products if isinstance(file, str)))
    return _stream(model, products, out, title)


def _stream(model: Model, products: Sequence[Source], out: Path, title: str) -> Iterator[Row]:
    side = picture_side(len(products))

    def encode(analysis: Analysis) -> tuple[dict[str, Any], bytes | None, dict[str, str]]:
        frame, codes = analysis.frame, analysis.codes
        mask = None if frame is None or codes is None else mask_png(codes, frame.shape)
        return analysis.result.to_dict(), mask, page_pictures(analysis, model.parts.scene, side)

    uses, answered, mistyped = Counter[str](), False, False
    with _FILES.replacing(out) as record:
        with _table(out / _UNFINISHED, record) as add_to_table, page_writer(out / _PAGE, model, title) as add_to_page:
            for row, mask, pictures in model.map(encode, products):
                if mask is not None:
                    record(file := _free_name(out / _MASKS, row["path"], uses), mask)
                    with staged(file, sync=False) as partial:
                        partial.write_bytes(mask)
                    row["mask"] = f"{_MASKS}/{file.name}"
                add_to_table(row)
                add_to_page(row | pictures)
                answered |= not row["error"]
                mistyped |= bool(row["error"] and row["path"] and not os.path.lexists(row["path"]))
                yield row
        (out / _UNFINISHED).replace(out / _RESULTS)
        record(out / _RESULTS, None)
        record(out / _PAGE, None)
    if answered and not mistyped:
        _FILES.drop_earlier(out)


@contextmanager
def _table(path: Path, record: Callable[[Path, None], object]) -> Iterator[RowWriter]:
    """A row that a full disk cuts short is taken back, so that no number is left with half its digits."""
    with path.open("wb", buffering=0) as file:
        write = csv_writer(text := io.StringIO())

        def add(row: Row) -> None:
            write(row)
            content, start = text.getvalue().encode(errors="backslashreplace"), file.tell()
            text.seek(0), text.truncate()
            if file.write(content) < len(content):
                file.truncate(start)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        try:
            yield add
        except BaseException:
            with suppress(OSError):
                record(path, None)
            raise


def _free_name(masks: Path, source: str | None, uses: Counter[str]) -> Path:
    """The image's name, then with -2, -3 and so on. Only names that collide are remembered."""
    stem = "".join(letter if letter.isprintable() else "_" for letter in Path(source or "frame").stem)
    stem = stem.encode()[:200].decode(errors="ignore")
    file = masks / f"{stem}.png"
    while file.exists():
        uses[stem] += 1
        file = masks / f"{stem}-{uses[stem] + 1}.png"
    return file
