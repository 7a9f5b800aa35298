"""The model folder: `model.json`, an ONNX graph, the scene head's arrays and a card. No pickle."""

import hashlib
import io
import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any
from zipfile import BadZipFile

import numpy as np
from pydantic import Field

from marsight.errors import ModelError
from marsight.files import check_new, staged
from marsight.runtime.area import Limits
from marsight.runtime.preprocessing import Preprocessing
from marsight.runtime.scene import References, SceneHead
from marsight.runtime.terrain import TerrainSettings
from marsight.settings import Settings

FORMAT_VERSION = 3
"""Each format only adds to the one before, which is read as it is."""
BUNDLED = Path(__file__).parent.parent / "models"
_MANIFEST, _GRAPH, _HEAD, _CARD = "model.json", "network.onnx", "scene.npz", "card.md"


class _Head(Settings):
    classes: Annotated[tuple[str, ...], Field(min_length=2)]
    temperature: Annotated[float, Field(gt=0)]
    reach: Annotated[float, Field(gt=0)] | None = None


class _Scene(_Head):
    guard: _Head | None = None


class _Manifest(Settings):
    format_version: int
    name: str
    preprocessing: Preprocessing
    scene: _Scene | None
    terrain: TerrainSettings | None
    area: Limits | None
    learned_area: bool = False
    provenance: dict[str, Any]
    checksums: dict[str, str]


@dataclass(frozen=True)
class ModelParts:
    """A model folder in memory. The graph maps `image` to `embedding` (for a scene head), `terrain` and `area`."""

    name: str
    graph: bytes = field(repr=False)
    preprocessing: Preprocessing
    scene: SceneHead | None
    terrain: TerrainSettings | None
    area: Limits | None
    provenance: dict[str, Any] = field(default_factory=dict)
    card: str = ""
    learned_area: bool = False
    """Whether the graph judges the area. It learned to do so under the limits in `area`, so those cannot be changed."""


def locate(model: str | os.PathLike[str]) -> Path:
    """A bundled model by its name, else a folder. A Path is always a folder."""
    bundled = sorted(path.parent.name for path in BUNDLED.glob(f"*/{_MANIFEST}"))
    if isinstance(model, str) and model in bundled:
        return BUNDLED / model
    if not (Path(model) / _MANIFEST).is_file():
        raise ModelError(f'"{model}" is neither a bundled model ({", ".join(bundled)}) nor a folder with a {_MANIFEST}')
    return Path(model)


def read_parts(folder: Path) -> ModelParts:
    manifest = _Manifest.from_file(folder / _MANIFEST, FORMAT_VERSION)
    scene = _read_scene(manifest.scene, _verified(folder / _HEAD, manifest), folder) if manifest.scene else None
    card = (folder / _CARD).read_text("utf-8", "replace") if (folder / _CARD).is_file() else ""
    graph = _verified(folder / _GRAPH, manifest)
    return ModelParts(
        manifest.name,
        graph,
        manifest.preprocessing,
        scene,
        manifest.terrain,
        manifest.area,
        manifest.provenance,
        card,
        manifest.learned_area,
    )


def _read_scene(listed: _Scene, content: bytes, folder: Path) -> SceneHead:
    try:
        with np.load(io.BytesIO(content)) as arrays:
            guard = _head(listed.guard, arrays, "guard_", folder) if listed.guard else None
            return replace(_head(listed, arrays, "", folder), guard=guard)
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile) as error:
        raise ModelError(f"{folder / _HEAD} is not the head that {_MANIFEST} lists ({error})") from error


def _head(listed: _Head, arrays: Mapping[str, Any], prefix: str, folder: Path) -> SceneHead:
    def points(name: str) -> References | None:
        if f"{name}labels" not in arrays:
            return None
        return References(arrays[f"{name}embeddings"].astype(np.float32), arrays[f"{name}labels"])

    weights, bias = arrays[f"{prefix}weights"], arrays[f"{prefix}bias"]
    if not len(set(listed.classes)) == len(listed.classes) == len(bias):
        raise ModelError(f"{folder / _MANIFEST} must list {len(bias)} different classes, as its head has")
    references, landmarks = points(prefix), points(f"{prefix}landmark_")
    head = SceneHead(listed.classes, weights, bias, listed.temperature, references, None, landmarks, listed.reach)
    if not np.isfinite(head.probabilities(np.ones(weights.shape[1:]))).all():
        raise ValueError("its scores are not numbers")
    return head


def _arrays(head: SceneHead, prefix: str) -> dict[str, Any]:
    arrays: dict[str, Any] = {f"{prefix}weights": head.weights, f"{prefix}bias": head.bias}
    for name, points in ((prefix, head.references), (f"{prefix}landmark_", head.landmarks)):
        arrays |= {f"{name}embeddings": points.embeddings, f"{name}labels": points.labels} if points else {}
    return arrays


def _listing(head: SceneHead) -> dict[str, Any]:
    return {"classes": head.classes, "temperature": head.temperature, "reach": head.reach}


def _verified(path: Path, manifest: _Manifest) -> bytes:
    if not path.is_file():
        raise ModelError(f"{path} is missing; copy the whole model folder again")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != manifest.checksums.get(path.name):
        raise ModelError(f"{path} is damaged: its checksum is not the one in {_MANIFEST}; copy the folder again")
    return content


def check_free(folder: Path) -> None:
    check_new(folder, ModelError, folder=True)


def write_parts(parts: ModelParts, folder: Path) -> None:
    check_free(folder)
    contents = {_GRAPH: parts.graph}
    scene = None
    if head := parts.scene:
        arrays = _arrays(head, "") | (_arrays(replace(head.guard, references=None), "guard_") if head.guard else {})
        np.savez(buffer := io.BytesIO(), **arrays)
        contents[_HEAD] = buffer.getvalue()
        scene = _Scene(**_listing(head), guard=_Head(**_listing(head.guard)) if head.guard else None)
    manifest = _Manifest(
        format_version=FORMAT_VERSION,
        name=parts.name,
        preprocessing=parts.preprocessing,
        scene=scene,
        terrain=parts.terrain,
        area=parts.area,
        learned_area=parts.learned_area,
        provenance=parts.provenance,
        checksums={name: hashlib.sha256(content).hexdigest() for name, content in contents.items()},
    )
    contents |= {_MANIFEST: f"{manifest.model_dump_json(indent=2)}\n".encode(), _CARD: parts.card.encode()}
    with ExitStack() as stack:
        if folder.is_dir():  # it may be a mount point or a shell's own folder, so it stays. The manifest lands last.
            files = {
                name: stack.enter_context(staged(folder / name)) for name in (_MANIFEST, *contents.keys() - {_MANIFEST})
            }
        else:
            (partial := stack.enter_context(staged(folder))).mkdir()
            files = {name: partial / name for name in contents}
        for name, content in contents.items():
            files[name].write_bytes(content)
