"""A labelled frame, and a set of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from marsight.datasets.masks import MaskScheme
from marsight.errors import DataError, ProductError
from marsight.products import Frame, Identity, parse_name
from marsight.runtime.preprocessing import Preprocessing
from marsight.vocabulary import SPLITS


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str | None = None
    mask: Path | None = None
    split: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The other cells of its row in a label file, by heading. Those that marsight reads are in lower case."""
    origin: str | None = field(default=None, compare=False)
    """Its label file and row, for messages."""

    @cached_property
    def identity(self) -> Identity:
        return parse_name(self.path.name)

    @property
    def sol(self) -> int | None:
        return self._number("sol", self.identity.sol)

    @property
    def site(self) -> int | None:
        return self._number("site", self.identity.site)

    @property
    def camera(self) -> str | None:
        return self.columns.get("camera") or self.identity.camera

    @property
    def exposure(self) -> str:
        return self.identity.exposure or str(self.path)

    def read(self, preprocessing: Preprocessing) -> Frame:
        try:
            return preprocessing.read(self.path)
        except ProductError as error:
            raise DataError(f"{self.path}: {error}") from error

    def _number(self, column: str, from_name: int | None) -> int | None:
        return int(self.columns[column]) if self.columns.get(column) else from_name


@dataclass(frozen=True)
class Dataset:
    name: str
    folder: Path
    """What the file names in its lists are relative to."""
    samples: tuple[Sample, ...]
    scheme: MaskScheme | None = None
    """How to read its masks, if it has any."""
    scenes: Mapping[str, str] | None = None
    """For a set with classes of its own: the scene that a class stands for, where it stands for just one."""

    @property
    def splits(self) -> list[str]:
        present = {sample.split for sample in self.samples}
        return [split for split in SPLITS if split in present]

    @property
    def held_out_split(self) -> str:
        return next((name for name in ("test", "val") if name in self.splits), "all")

    @property
    def classes(self) -> list[str]:
        return sorted({sample.label for sample in self.samples if sample.label})

    def part(self, split: str) -> list[Sample]:
        """The samples of one split, or of "all"."""
        if split != "all" and split not in self.splits:
            raise DataError(f'{self.name} has no "{split}" split; choose from {", ".join([*self.splits, "all"])}')
        return [sample for sample in self.samples if split in ("all", sample.split)]
