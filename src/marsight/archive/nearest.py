"""The frames most like a given one: Faiss picks candidates by their binary codes, and their directions rank them."""

from collections.abc import Iterable
from sqlite3 import Row

import numpy as np

from marsight.archive.catalog import Catalog
from marsight.archive.filters import Filters
from marsight.arrays import Bytes, Counts, Floats

_CANDIDATES = 768


def directions_in(rows: Iterable[Row], width: int) -> Floats:
    return np.frombuffer(b"".join(row["direction"] for row in rows), "<f2").reshape(-1, width).astype(np.float32)


def nearest(catalog: Catalog, embedding: Floats, filters: Filters, wanted: int) -> list[tuple[int, float]]:
    """Places and similarities, best first: enough for `wanted` exposures. It is exact among up to 768 frames."""
    direction, (places, codes) = catalog.directions_of(embedding), catalog.codes
    code, count = catalog.codes_of(direction[None]), max(_CANDIDATES, 16 * wanted)
    rows = _rows(catalog, filters, _closest(code, codes, places, count))
    if len(rows) < count / 4 and len(places) > count:  # the filters keep too few of them, so filter first
        allowed = np.isin(places, np.fromiter((row[0] for row in catalog.select("place", filters)), np.int64))
        rows = _rows(catalog, filters, _closest(code, codes[allowed], places[allowed], count))
    similarities = (directions_in(rows, len(direction)) @ direction).clip(-1, 1)
    return [(rows[at]["place"], float(similarities[at])) for at in np.argsort(-similarities, kind="stable")]


def _closest(code: Bytes, codes: Bytes, places: Counts, count: int) -> Counts:
    if len(places) <= count:
        return places
    import faiss

    return np.sort(places[faiss.knn_hamming(code, codes, count)[1][0]])


def _rows(catalog: Catalog, filters: Filters, places: Counts) -> list[Row]:
    return list(catalog.select("place, direction", filters, among=places.tolist()))
