"""The output folder of `analyze --out`: results.csv, masks/ and report.html."""

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from marsight.errors import MarsightError
from marsight.products import Source
from marsight.products.discovery import RESULTS_MARK
from marsight.report.page import page_writer, picture_side
from marsight.report.pictures import mask_png, page_pictures
from marsight.report.rows import Row, csv_writer
from marsight.runtime.model import Analysis, Model, expand

_RESULTS, _UNFINISHED, _MASKS, _PAGE = "results.csv", "results.unfinished.csv", "masks", "report.html"
_TITLE = "marsight report"


def write_results(
    model: Model, sources: Source | Iterable[Source], out: str | os.PathLike[str], *, title: str = _TITLE
) -> Path:
    """Analyze the sources into the folder `out`, and return the path of its page."""
    deque(stream_results(model, list(expand(sources)), Path(out), title=title), maxlen=0)
    return Path(out) / _PAGE


def stream_results(model: Model, products: Sequence[Source], out: Path, *, title: str = _TITLE) -> Iterator[Row]:
    """Like `write_results`, for single products, yielding each row once it is on disk.

    Earlier results of marsight in `out` are replaced, and nothing else is. An interrupted run leaves its finished
    rows in results.unfinished.csv.
    """
    _clear(out, products)
    return _stream(model, products, out, title)


def _stream(model: Model, products: Sequence[Source], out: Path, title: str) -> Iterator[Row]:
    side = picture_side(len(products))

    def encode(analysis: Analysis) -> tuple[dict[str, Any], bytes | None, dict[str, str]]:
        mask, pictures = analysis.result.mask, page_pictures(analysis, model.parts.scene, side)
        return analysis.result.to_dict(), None if mask is None else mask_png(mask), pictures

    uses = Counter[str]()
    with (
        (out / _MASKS / RESULTS_MARK).open("w", 1, "utf-8", "surrogateescape") as written,
        (out / _UNFINISHED).open("w", 1, "utf-8", "backslashreplace", newline="") as table,
        page_writer(out / _PAGE, model, title) as add_to_page,
    ):
        add_to_table = csv_writer(table)
        for row, mask, pictures in model.map(encode, products):
            if mask is not None:
                file = _free_name(out / _MASKS, row["path"], uses)
                written.write(f"{file.name}\n")
                file.write_bytes(mask)
                row["mask"] = f"{_MASKS}/{file.name}"
            add_to_table(row)
            add_to_page(row | pictures)
            yield row
    (out / _UNFINISHED).replace(out / _RESULTS)


def _free_name(masks: Path, source: str | None, uses: Counter[str]) -> Path:
    """The image's name, then with -2, -3 and so on. Only names that collide are remembered."""
    stem = "".join(letter if letter.isprintable() else "_" for letter in Path(source or "frame").stem)
    stem = stem.encode()[:200].decode(errors="ignore")
    file = masks / f"{stem}.png"
    while file.exists():
        uses[stem] += 1
        file = masks / f"{stem}-{uses[stem] + 1}.png"
    return file


def _clear(out: Path, products: Sequence[Source]) -> None:
    masks, outputs = out / _MASKS, [out / name for name in (_RESULTS, _UNFINISHED, _PAGE)]
    if (masks / RESULTS_MARK).is_file():
        folders = {os.path.dirname(product) for product in products if isinstance(product, str)}
        if any(Path(folder).resolve() == masks.resolve() for folder in folders):
            raise MarsightError(f"the inputs include {masks}, which this run would replace; choose another --out")
        names = (masks / RESULTS_MARK).read_text("utf-8", "surrogateescape").splitlines()
        for path in outputs:
            path.unlink(missing_ok=True)
        for name in filter(None, names):
            (masks / Path(name).name).unlink(missing_ok=True)
    elif foreign := [path for path in outputs if path.exists()] + ([masks] if any(masks.glob("*")) else []):
        raise MarsightError(f"{foreign[0]} exists and may not be marsight's; choose another --out, or remove it")
    masks.mkdir(parents=True, exist_ok=True)
