"""The folder in which a training run keeps what it needs to resume."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from marsight.errors import ModelError
from marsight.files import staged
from marsight.runtime.folder import ModelParts, write_parts
from marsight.training.corpus import Corpus
from marsight.training.recipe import Recipe

# These do not shape the weights, so a resumed run may change them.
_FREE_KEYS = {"checkpoint_every", "max_missed", "max_int8_loss"}


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def open(cls, out: Path, recipe: Recipe, corpus: Corpus, *, resume: bool) -> Self:
        """A run that has a checkpoint is only ever continued, and only with the same recipe and frames."""
        work = cls(out.with_name(f"{out.name}.work"))
        record = work.folder / "run.json"
        frames = "\n".join(f"{sample.path.name} {sample.label} {sample.mask is None}" for sample in corpus.train)
        run = recipe.model_dump(mode="json", exclude=_FREE_KEYS) | {"data": hashlib.sha256(frames.encode()).hexdigest()}
        if not work.checkpoint.exists():
            with staged(record) as partial:
                partial.write_text(json.dumps(run, indent=2))
            return work
        if not resume:
            raise ModelError(f"{work.folder} holds an earlier run; pass --resume to go on with it, or remove it")
        earlier = json.loads(record.read_text())
        if changed := [key for key in run if run[key] != earlier.get(key)]:
            raise ModelError(f"the run in {work.folder} had another {', '.join(changed)}; choose another --out")
        return work

    @property
    def checkpoint(self) -> Path:
        return self.folder / "last.ckpt"

    @property
    def float_model(self) -> Path:
        return self.folder / "float"

    def keep_float_model(self, parts: ModelParts) -> None:
        shutil.rmtree(self.float_model, ignore_errors=True)
        write_parts(parts, self.float_model)
