"""The archive's folder. Every change to it is the replacement of one file, so it is whole at any moment."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import filelock
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from marsight.archive.rows import SCHEMA, rescored
from marsight.errors import ArchiveError, ModelError
from marsight.files import remove_partials, staged
from marsight.progress import Track, silent
from marsight.runtime.folder import ModelParts, read_parts, write_parts
from marsight.runtime.scene import SceneHead
from marsight.settings import Settings

FORMAT_VERSION = 1
PART_ROWS = 4096
_OWN = "_marsight"  # readers of Parquet pass over names that start with an underscore
_Fingerprint = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class Manifest(Settings):
    format_version: int
    name: str
    """Of the model."""
    model: _Fingerprint
    """The model whose answers the rows hold."""
    base: _Fingerprint
    """The model that labels are learned on top of."""
    centre: tuple[float, ...]
    """An ordinary frame's embedding, from which the angles between frames are measured."""


def fingerprint(parts: ModelParts, *, scenes: bool = True) -> str:
    """Equal for models that give the same answers; without `scenes`, the same embeddings and verdicts."""
    heads: list[SceneHead | None] = [parts.scene and parts.scene.judge_of_invalid, parts.scene if scenes else None]
    summed = hashlib.sha256(parts.graph)
    for settings in filter(None, (parts.preprocessing, parts.terrain, parts.area)):
        summed.update(settings.model_dump_json(exclude_defaults=True).encode())
    for head in filter(None, heads):
        summed.update(
            json.dumps([head.classes, head.temperature]).encode() + head.weights.tobytes() + head.bias.tobytes()
        )
    return summed.hexdigest()[:16]


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.own = self.folder / _OWN
        self._manifest = self.own / "archive.json"

    @property
    def exists(self) -> bool:
        return self._manifest.is_file()

    @property
    def manifest(self) -> Manifest:
        if not self.exists:
            raise ArchiveError(f"{self.folder} is not an archive; make one with: marsight index PATH --out ARCHIVE")
        try:
            return Manifest.from_file(self._manifest, FORMAT_VERSION)
        except ModelError as error:
            raise ArchiveError(str(error)) from None

    def model_folder(self, which: str) -> Path:
        return self.own / "models" / which

    def model(self, which: str) -> ModelParts:
        return read_parts(self.model_folder(which))

    def parts(self) -> dict[int, Path]:
        return {int(path.stem[5:]): path for path in sorted(self.folder.glob("part-" + "[0-9]" * 5 + ".parquet"))}

    @contextmanager
    def opened(self, path: Path) -> Iterator[pq.ParquetFile]:
        try:
            with path.open("rb") as file:
                yield pq.ParquetFile(file)
        except pa.ArrowInvalid as error:
            raise ArchiveError(
                f"{path} is damaged ({error}); remove it, and index again to restore its rows"
            ) from error

    def read(self, number: int) -> pa.Table:
        if not self._part(number).exists():
            return SCHEMA.empty_table()
        with self.opened(self._part(number)) as part:
            return part.read(use_threads=False).cast(SCHEMA)

    def write(self, number: int, rows: pa.Table, model: str) -> None:
        rows = rows.replace_schema_metadata({"marsight.format": str(FORMAT_VERSION), "marsight.model": model})
        packed = [name for name in SCHEMA.names if name != "embedding"]
        with staged(self._part(number), suffix=".partial") as partial, partial.open("wb") as file:
            pq.write_table(rows, file, compression=dict.fromkeys(packed, "zstd"), use_dictionary=packed)

    def _part(self, number: int) -> Path:
        return self.folder / f"part-{number:05}.parquet"

    @contextmanager
    def locked(self, *, wait: bool, track: Track = silent) -> Iterator[None]:
        """For writing. The system frees the lock of a killed run, and what that run left undone is finished here."""
        # In this order, since another run may be making the archive right now.
        if (self.folder.is_file() or any(self.folder.glob("*"))) and not self.own.is_dir():
            raise ArchiveError(f"{self.folder} exists and is not an archive; choose another name")
        self.own.mkdir(parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(self.own / "lock").acquire(blocking=wait)
        except filelock.Timeout:
            raise ArchiveError(f"another run is writing to {self.folder}; try again when it has finished") from None
        with held:
            remove_partials(self.folder)
            if self.exists:
                self._rescore(track)
            yield

    def create(self, parts: ModelParts) -> None:
        if parts.scene is None:
            raise ArchiveError(f'the model "{parts.name}" gives no scenes, so there would be nothing to search by')
        if any(len(self.read(number)) for number in self.parts()):
            raise ArchiveError(f"{self._manifest} is missing; restore it, or index into a new archive")
        known = parts.scene.references
        centre = known.embeddings.mean(axis=0) if known else 0 * parts.scene.weights[0]
        self.write(0, SCHEMA.empty_table(), fingerprint(parts))
        self._point_at(parts, fingerprint(parts), tuple(centre.tolist()))

    def change_head(self, parts: ModelParts, *, as_base: bool, track: Track = silent) -> None:
        """Give every row the scene of a model with the same encoder."""
        manifest = self.manifest
        self._point_at(parts, fingerprint(parts) if as_base else manifest.base, manifest.centre)
        self._rescore(track)

    def _point_at(self, parts: ModelParts, base: str, centre: tuple[float, ...]) -> None:
        model = fingerprint(parts)
        if not self.model_folder(model).exists():
            write_parts(parts, self.model_folder(model))
        manifest = Manifest(format_version=FORMAT_VERSION, name=parts.name, model=model, base=base, centre=centre)
        with staged(self._manifest) as partial:
            partial.write_text(manifest.model_dump_json(indent=2), "utf-8")
        for folder in (self.own / "models").iterdir():
            if folder.name not in (model, base):
                shutil.rmtree(folder, ignore_errors=True)

    def scored_by(self, path: Path) -> str:
        with self.opened(path) as part:
            return str((part.metadata.metadata or {}).get(b"marsight.model", b"").decode())

    def _rescore(self, track: Track) -> None:
        model = self.manifest.model
        stale = [number for number, path in self.parts().items() if self.scored_by(path) != model]
        if stale and (head := self.model(model).scene):
            for number in track(stale, "Rescoring"):
                self.write(number, rescored(self.read(number), head), model)
