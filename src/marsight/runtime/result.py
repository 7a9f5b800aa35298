"""What marsight says of one image."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from marsight.arrays import Bytes
from marsight.vocabulary import Action, Area


class _OnDemand:
    """A field that may be given as a function, which is called when the field is first read."""

    def __get__(self, result: object, owner: object = None) -> Bytes | None:
        if result is not None and callable(make := vars(result)["mask"]):
            vars(result)["mask"] = make()
        return None if result is None else vars(result)["mask"]

    def __set__(self, result: object, mask: Bytes | Callable[[], Bytes] | None) -> None:
        vars(result)["mask"] = mask


@dataclass(frozen=True, eq=False, repr=False)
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
    mask: _OnDemand = _OnDemand()
    error: str | None = None

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items() if name != 'mask')})"

    def to_dict(self, mask_file: str | None = None) -> dict[str, Any]:
        """The fields as JSON holds them, with the mask's file in place of the mask."""
        return {name: vars(self)[name] for name in FIELDS} | {"mask": mask_file}


FIELDS = tuple(entry.name for entry in fields(Result))
