"""The model folder: `model.json`, an ONNX graph, the scene head's arrays and a card. No pickle."""

import hashlib
import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from marsight.errors import ModelError
from marsight.files import staged
from marsight.runtime.area import Limits
from marsight.runtime.scene import SceneHead
from marsight.runtime.terrain import TerrainSettings
from marsight.settings import Settings

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent.parent / "models"
_MANIFEST, _GRAPH, _HEAD, _CARD = "model.json", "network.onnx", "scene.npz", "card.md"


class Preprocessing(Settings):
    method: Literal["grey-standardized"] = "grey-standardized"
    side: Annotated[int, Field(ge=32, le=2048, multiple_of=32)] = 256


class _Scene(Settings):
    classes: Annotated[tuple[str, ...], Field(min_length=2)]
    temperature: Annotated[float, Field(gt=0)]


class _Manifest(Settings):
    format_version: int
    name: str
    preprocessing: Preprocessing
    scene: _Scene | None
    terrain: TerrainSettings | None
    area: Limits | None
    provenance: dict[str, Any]
    checksums: dict[str, str]


@dataclass(frozen=True)
class ModelParts:
    """A model folder in memory. The graph maps `image` to `embedding` (for a scene head) and `terrain`."""

    name: str
    graph: bytes = field(repr=False)
    preprocessing: Preprocessing
    scene: SceneHead | None
    terrain: TerrainSettings | None
    area: Limits | None
    provenance: dict[str, Any] = field(default_factory=dict)
    card: str = ""


def locate(model: str | Path) -> Path:
    """A bundled model by its name, else a folder. A Path is always a folder."""
    bundled = sorted(path.parent.name for path in BUNDLED.glob(f"*/{_MANIFEST}"))
    if isinstance(model, str) and model in bundled:
        return BUNDLED / model
    if not (Path(model) / _MANIFEST).is_file():
        raise ModelError(f'"{model}" is neither a bundled model ({", ".join(bundled)}) nor a folder with a {_MANIFEST}')
    return Path(model)


def read_parts(folder: Path) -> ModelParts:
    manifest = _read_manifest(folder / _MANIFEST)
    scene = None
    if manifest.scene:
        with np.load(io.BytesIO(_verified(folder / _HEAD, manifest))) as arrays:
            scene = SceneHead(manifest.scene.classes, arrays["weights"], arrays["bias"], manifest.scene.temperature)
        if len(set(scene.classes)) != len(scene.bias) or len(scene.classes) != len(scene.bias):
            raise ModelError(f"{folder / _MANIFEST} must list {len(scene.bias)} different classes, as its head has")
    card = (folder / _CARD).read_text("utf-8", "replace") if (folder / _CARD).is_file() else ""
    graph = _verified(folder / _GRAPH, manifest)
    return ModelParts(
        manifest.name, graph, manifest.preprocessing, scene, manifest.terrain, manifest.area, manifest.provenance, card
    )


def _read_manifest(path: Path) -> _Manifest:
    try:
        values = json.loads(path.read_bytes())
        version = int(values["format_version"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise ModelError(f"{path} is damaged or is not a marsight model ({error})") from error
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}; upgrade marsight"
        )
    return _Manifest.checked(values, str(path))


def _verified(path: Path, manifest: _Manifest) -> bytes:
    if not path.is_file():
        raise ModelError(f"{path} is missing; copy the whole model folder again")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != manifest.checksums.get(path.name):
        raise ModelError(f"{path} is damaged: its checksum is not the one in {_MANIFEST}; copy the folder again")
    return content


def check_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ModelError(f"{folder} already exists; choose another name or remove it")


def write_parts(parts: ModelParts, folder: Path) -> None:
    check_free(folder)
    contents = {_GRAPH: parts.graph}
    if parts.scene:
        arrays = io.BytesIO()
        np.savez(arrays, weights=parts.scene.weights, bias=parts.scene.bias)
        contents[_HEAD] = arrays.getvalue()
    manifest = _Manifest(
        format_version=FORMAT_VERSION,
        name=parts.name,
        preprocessing=parts.preprocessing,
        scene=_Scene(classes=parts.scene.classes, temperature=parts.scene.temperature) if parts.scene else None,
        terrain=parts.terrain,
        area=parts.area,
        provenance=parts.provenance,
        checksums={name: hashlib.sha256(content).hexdigest() for name, content in contents.items()},
    )
    contents |= {_MANIFEST: f"{manifest.model_dump_json(indent=2)}\n".encode(), _CARD: parts.card.encode()}
    with staged(folder.resolve()) as partial:
        partial.mkdir()
        for name, content in contents.items():
            (partial / name).write_bytes(content)
