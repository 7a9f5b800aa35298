"""A mission's frames as Parquet: indexed once, then searched, labelled and rescored without the images."""

from marsight.archive.filters import Filters
from marsight.archive.indexing import Changes, index
from marsight.archive.searching import Archive, Hit, open_archive

__all__ = ["Archive", "Changes", "Filters", "Hit", "index", "open_archive"]
