"""An archive's rows: their columns, and how files and embeddings become them."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from marsight.arrays import Floats
from marsight.products import parse_name
from marsight.runtime.model import Analysis, Model
from marsight.runtime.result import FIELDS
from marsight.runtime.scene import SceneHead

RESULT_COLUMNS = tuple(name for name in FIELDS if name != "mask")
_TYPES = {"sol": pa.int64(), "sure": pa.bool_()} | dict.fromkeys(
    ("confidence", "ground", "sand", "big_rock"), pa.float64()
)
SCHEMA = pa.schema(
    {name: _TYPES.get(name, pa.string()) for name in RESULT_COLUMNS}
    | {"exposure": pa.string(), "bytes": pa.int64(), "indexed": pa.timestamp("us", "UTC")}
    | {"id": pa.int64(), "stamp": pa.int64(), "path_bytes": pa.binary(), "embedding": pa.list_(pa.float32())}
)
_PASSING_FAULTS = ("the file cannot be opened", "there is not enough memory")


def digest(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest()) >> 1


def as_text(text: str) -> str:
    """Parquet's text is UTF-8, and a file's name need not be."""
    return os.fsencode(text).decode("utf-8", "backslashreplace")


def file_of(row: Mapping[str, Any] | sqlite3.Row) -> str:
    return os.fsdecode(row["path_bytes"]) if row["path_bytes"] else str(row["path"])


def read_rows(model: Model, files: Sequence[Mapping[str, Any]]) -> pa.Table:
    """Analyze files that `listing` found. This runs on the workers of a cluster too."""
    answers = model.map(_answer, [os.fsdecode(file["file"]) for file in files])
    rows = []
    for file, row in zip(files, answers, strict=True):
        retry = (row["error"] or "").startswith(_PASSING_FAULTS)
        raw = None if row["path"].encode() == file["file"] else file["file"]
        rows.append(dict(file) | row | {"path_bytes": raw, "stamp": None if retry else file["stamp"]})
    return pa.Table.from_pylist(rows, SCHEMA)


def _answer(analysis: Analysis) -> dict[str, Any]:
    result, embedding = analysis.result, analysis.outputs.embedding if analysis.outputs else None
    path = as_text(result.path or "")
    exposure = (analysis.frame.identity if analysis.frame else parse_name(os.path.basename(path))).exposure
    return result.to_dict() | {
        "path": path,
        "error": result.error and as_text(result.error),
        "scores": _as_json(result.scores),
        # Where the name tells nothing, copies of one picture still share their embedding.
        "exposure": exposure or (path if embedding is None else f"{digest(embedding.tobytes()):x}"),
        "embedding": embedding,
    }


def _as_json(scores: Mapping[str, float] | None) -> str | None:
    return None if scores is None else json.dumps(scores)


def embeddings_of(rows: pa.Table) -> Floats:
    """Those of the rows that have one, which is all that did not fail."""
    column = rows["embedding"].combine_chunks()
    present = len(column) - column.null_count
    return np.asarray(column.flatten().to_numpy().reshape(present, -1 if present else 0))


def rescored(rows: pa.Table, head: SceneHead) -> pa.Table:
    answers = iter(head.answers(embeddings_of(rows)) if rows["embedding"].null_count < len(rows) else ())
    scenes = [next(answers) if valid else {} for valid in rows["embedding"].is_valid().to_pylist()]
    for name in ("scene", "confidence", "sure", "scores"):
        cells = [_as_json(scene.get(name)) if name == "scores" else scene.get(name) for scene in scenes]
        rows = rows.set_column(
            SCHEMA.get_field_index(name), SCHEMA.field(name), pa.array(cells, SCHEMA.field(name).type)
        )
    return rows
