"""The folder in which a training run keeps what it needs to resume."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from marsight.datasets.sample import Sample
from marsight.errors import ModelError
from marsight.files import check_new, staged
from marsight.training.recipe import Recipe

_RECORD, _DATA = "run.json", "data.json"
_Content = TypeVar("_Content")


class _Run(BaseModel):
    model_config = ConfigDict(extra="allow")
    data: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    """A `fingerprint`."""


def check_workspace(out: Path) -> None:
    _check_ours(_workspace(out))


def open_workspace(out: Path, recipe: Recipe, samples: Iterable[Sample], *, resume: bool) -> Path:
    """A run that has a checkpoint is only ever continued, and only with the same recipe and frames."""
    folder = _workspace(out)
    begun = any(folder.rglob("[!.]*.ckpt"))
    if begun and not resume:
        raise ModelError(f"{folder} holds an earlier run; pass --resume to go on with it, or remove it")
    run = recipe.model_dump(mode="json", exclude=recipe.free_keys) | {"data": fingerprint(samples)}
    claim(folder, run, begun=begun)
    return folder


def note_data(out: Path, data: Path, only: str | None) -> None:
    """For `export`. It is kept out of the model folder, which is shared and should not tell its trainer's paths."""
    with staged(_workspace(out) / _DATA) as partial:
        partial.write_text(json.dumps([str(data.resolve()), only]))


def data_of(model: Path) -> tuple[str, str | None]:
    """The data that a model folder was trained on, and the set that was picked there."""
    note = _note_in(_workspace(model.resolve()))
    if note is None or not Path(note[0]).exists():
        raise ModelError(f"int8 is calibrated on real frames, and those of {model} are not at hand; give --data")
    return note


def _workspace(out: Path) -> Path:
    return out.with_name(f"{out.name}.work")


def fingerprint(samples: Iterable[Sample]) -> str:
    frames = "\n".join(f"{sample.path.name} {sample.label} {sample.mask is None}" for sample in samples)
    return hashlib.sha256(frames.encode(errors="backslashreplace")).hexdigest()


def claim(folder: Path, run: Mapping[str, Any], *, begun: bool) -> None:
    """Record what is run in a folder, or check that it is what was begun there."""
    _check_ours(folder)
    if begun:
        earlier = dict(_read(folder / _RECORD, _Run) or {})
        if changed := [key for key in run if run[key] != earlier.get(key)]:
            raise ModelError(f"the run in {folder} had another {', '.join(changed)}; choose another --out")
    with staged(folder / _RECORD) as partial:
        partial.write_text(json.dumps(run, indent=2))


def _check_ours(folder: Path) -> None:
    """A run replaces and removes files in its folder, and the user may have one of that name."""
    if not (_read(folder / _RECORD, _Run) or _note_in(folder)):
        check_new(folder, ModelError, folder=True)


def _note_in(folder: Path) -> tuple[str, str | None] | None:
    note = _read(folder / _DATA, tuple[str, str | None])
    return note if note and Path(note[0]).is_absolute() else None


def _read(file: Path, kind: type[_Content]) -> _Content | None:
    try:
        return TypeAdapter(kind).validate_python(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None
