"""What a search may be narrowed by, and each filter as SQL."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from marsight.errors import ArchiveError
from marsight.vocabulary import class_key

Verdict = Literal["safe", "report", "dangerous", "unknown", "failed"]
VERDICT = "iif(error is null, area, 'failed')"


@dataclass(frozen=True)
class Filters:
    """Which frames to search among. Each that is given must hold, and ranges include their ends."""

    scene: str | None = None
    verdict: str | None = None
    """An area, or `failed`."""
    camera: str | None = None
    """A camera's name, or its start: `NAV` or `mast_left`."""
    first_sol: int | None = None
    last_sol: int | None = None
    min_confidence: float | None = None
    max_confidence: float | None = None


CONDITIONS = {
    "scene": "scene = :scene",
    "verdict": f"{VERDICT} = :verdict",
    "camera": "substr(upper(camera), 1, length(:camera)) = :camera",
    "first_sol": "sol >= :first_sol",
    "last_sol": "sol <= :last_sol",
    "min_confidence": "confidence >= :min_confidence",
    "max_confidence": "confidence <= :max_confidence",
}


def spelled(name: str, names: Sequence[str], kind: str) -> str:
    found = next((known for known in names if class_key(known) == class_key(name)), None)
    if found is None:
        raise ArchiveError(f'there is no {kind} "{name}"; choose from {", ".join(names)}')
    return found


def values_of(filters: Filters, cameras: Sequence[str]) -> dict[str, Any]:
    """Those that are given, checked, and spelled as the rows spell them."""
    values = {field.name: value for field in fields(filters) if (value := getattr(filters, field.name)) is not None}
    for low, high in (("first_sol", "last_sol"), ("min_confidence", "max_confidence")):
        if not -(2**31) < values.get(low, 0) <= values.get(high, 2**31) <= 2**31:
            raise ArchiveError(f"the range of {high.partition('_')[2]} is backwards or out of bounds")
    if max(values.get("min_confidence", 0), values.get("max_confidence", 0)) > 1:
        raise ArchiveError("a confidence is from 0 to 1, such as 0.9")
    if filters.camera is not None:
        typed = class_key(filters.camera).upper()
        starts = [s for s in (typed, typed.removesuffix("CAM")) if any(c.upper().startswith(s) for c in cameras)]
        if not starts:
            raise ArchiveError(
                f'no frame is from the camera "{filters.camera}"; there is {", ".join(cameras) or "none"}'
            )
        values["camera"] = starts[-1] or typed
    if filters.verdict is not None:
        values["verdict"] = spelled(filters.verdict, get_args(Verdict), "verdict")
    return values
