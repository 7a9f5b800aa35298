"""What marsight says of one image."""

from dataclasses import dataclass, field, fields
from typing import Any

from marsight.arrays import Bytes
from marsight.vocabulary import Action, Area


@dataclass(frozen=True, eq=False)
class Result:
    """A field is None where it is unknown, the file failed or the model lacks that part."""

    path: str | None = None
    mission: str | None = None
    camera: str | None = None
    sol: int | None = None
    sol_source: str | None = None
    scene: str | None = None
    confidence: float | None = None
    sure: bool | None = None
    scores: dict[str, float] | None = None
    ground: float | None = None
    sand: float | None = None
    big_rock: float | None = None
    area: Area | None = None
    action: Action | None = None
    reason: str | None = None
    mask: Bytes | None = field(default=None, repr=False)
    error: str | None = None

    def to_dict(self, mask_file: str | None = None) -> dict[str, Any]:
        """The fields as JSON holds them, with the mask's file in place of the mask."""
        return {name: getattr(self, name) for name in FIELDS} | {"mask": mask_file}


FIELDS = tuple(entry.name for entry in fields(Result))
