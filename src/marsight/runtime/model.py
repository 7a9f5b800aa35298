"""A loaded model: images in, Results out."""

import copy
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from marsight.arrays import Bytes, Floats
from marsight.errors import ModelError, ProductError
from marsight.products import Frame, Identity, Source, find_products, parse_name
from marsight.runtime import adaptation
from marsight.runtime.adapted_card import write_card
from marsight.runtime.area import Limits, Verdict
from marsight.runtime.examples import ByClass, Embed, gather
from marsight.runtime.folder import ModelParts, locate, read_parts, write_parts
from marsight.runtime.ground import read_ground
from marsight.runtime.network import Network
from marsight.runtime.outputs import Outputs
from marsight.runtime.parallel import default_threads, ordered_map
from marsight.runtime.preprocessing import to_grey
from marsight.runtime.result import Result
from marsight.runtime.terrain import TerrainSettings, resize_codes
from marsight.vocabulary import ACTIONS

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Analysis:
    """A Result with what it was made from. Those parts are None if the file failed."""

    result: Result
    frame: Frame | None = None
    outputs: Outputs | None = None
    codes: Bytes | None = None
    """The mask, before it is enlarged to the image's size."""


class Model:
    """Made by `marsight.load`. It holds no state between frames, and threads may share it."""

    def __init__(self, parts: ModelParts, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise ModelError("threads must be 1 or more")
        self.parts = parts
        self.threads = threads or default_threads()
        self._network = Network(parts.graph, max(1, self.threads - 1))  # two panoramas would not fit in 128 MiB

    @property
    def classes(self) -> tuple[str, ...]:
        """The scenes that this model tells apart."""
        return self.parts.scene.classes if self.parts.scene else ()

    def analyze(self, sources: Source | Iterable[Source]) -> Iterator[Result]:
        """Yield one Result for each file, array or PIL image, in order. A folder stands for the products below it.

        A bad file gives a Result with `error`. Lists and folders are worked a few frames ahead, in parallel. Any
        other iterable, such as a camera's feed, is not asked for a frame until the last one has been answered.
        """
        return self.map(lambda analysis: analysis.result, sources)

    def map(self, finish: Callable[[Analysis], Answer], sources: Source | Iterable[Source]) -> Iterator[Answer]:
        """Like `analyze`, but yield what `finish` makes of each Analysis. It runs in the worker threads."""
        products = expand(sources)
        if self.threads > 1 and isinstance(sources, Sequence | os.PathLike):
            first = list(islice(products, 2))
            products = chain(first, products)
            if len(first) > 1:  # a frame to each thread is faster than all threads on each frame
                yield from ordered_map(lambda source: finish(self._analysis(source, 1)), products, self.threads)
                return
        for source in products:
            yield finish(self._analysis(source, self.threads))

    def adapt(
        self, examples: ByClass, *, keep_classes: bool = False, name: str | None = None, embed: Embed | None = None
    ) -> "Model":
        """A new model whose scenes are these classes; with `keep_classes`, the old ones too. This one is unchanged.

        The new model's card, and `parts.provenance["adaptation"]`, say how good it is. `embed` stands in for
        this model's own, where the embeddings are stored already.
        """
        base, name = self.parts.scene, name or f"{self.parts.name}-adapted"
        found = gather(examples, self.classes, embed or self.embed)
        head = adaptation.learn(base, found.names, found.frames, keep=keep_classes)
        checks = adaptation.check(base, found.names, found.frames, found.origins, keep=keep_classes)
        adapted = copy.copy(self)  # shares the loaded graph
        adapted.parts = replace(
            self.parts,
            name=name,
            scene=head,
            provenance=self.parts.provenance | {"adaptation": {"base": self.parts.name} | asdict(checks)},
            card=write_card(name, self.parts.name, found, checks),
        )
        return adapted

    def embed(self, sources: Source | Iterable[Source]) -> Iterator[tuple[str | None, Floats | str]]:
        """Each image's path, and the vector that the scene head reads or else the file's error."""
        return self.map(self._embedding, sources)

    def _embedding(self, analysis: Analysis) -> tuple[str | None, Floats | str]:
        if analysis.outputs is None:
            return analysis.result.path, str(analysis.result.error)
        if analysis.outputs.embedding is None:
            raise ModelError(f'the model "{self.parts.name}" gives no embedding, so it cannot learn scenes')
        return analysis.result.path, analysis.outputs.embedding

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a model folder. An existing one is never overwritten."""
        write_parts(self.parts, Path(folder))

    def _analysis(self, source: Source, threads: int) -> Analysis:
        path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        preprocessing = self.parts.preprocessing
        try:
            frame = preprocessing.read(source)
        except ProductError as error:
            origin = _origin(parse_name(os.path.basename(path or "")))
            verdict = Verdict("unknown", "The file could not be read.")
            return Analysis(Result(path, **origin, **_verdict(verdict), error=str(error)))
        picture = preprocessing.picture(frame)
        outputs = self._network.run(picture, threads)
        scene = self._scene(outputs)
        grey = picture if picture.ndim == 2 else to_grey(frame, (preprocessing.side, preprocessing.side))
        ground = read_ground(self.parts, frame, grey, outputs)
        fields = (vars(ground.shares) if ground.shares else {}) | (_verdict(ground.verdict) if ground.verdict else {})
        mask = None if ground.codes is None else partial(resize_codes, ground.codes, frame.shape)
        result = Result(path, **_origin(frame.identity), **scene, **fields, mask=mask)
        return Analysis(result, frame, outputs, ground.codes)

    def _scene(self, outputs: Outputs) -> dict[str, Any]:
        head = self.parts.scene
        if head is None or outputs.embedding is None:
            return {}
        if outputs.embedding.shape != head.weights.shape[1:]:
            raise ModelError(f'the scene head of "{self.parts.name}" was made for another graph')
        return next(head.answers(outputs.embedding[None]))


def expand(sources: Source | Iterable[Source]) -> Iterator[Source]:
    """Each single picture of a source or of several, with folders replaced by the products below them."""
    if isinstance(sources, bytes | bytearray | io.IOBase):
        raise TypeError(
            "give a path, an array or a PIL image; open a file's bytes with PIL.Image.open(io.BytesIO(...))"
        )
    for source in [sources] if isinstance(sources, str | os.PathLike | np.ndarray | Image.Image) else sources:
        yield from find_products(source) if isinstance(source, str | os.PathLike) else [source]


def _origin(identity: Identity) -> dict[str, Any]:
    return {name: getattr(identity, name) for name in ("mission", "camera", "sol", "sol_source")}


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {"area": verdict.area, "action": ACTIONS[verdict.area], "reason": verdict.reason}


def load(
    model: str | os.PathLike[str] = "onboard", *, limits: Mapping[str, float] | None = None, threads: int | None = None
) -> Model:
    """Open a bundled model by name, or a model folder. `limits` changes the area rule's thresholds, or `caution`."""
    parts, limits = read_parts(locate(model)), dict(limits or {})
    if parts.terrain and "caution" in limits:
        values = parts.terrain.model_dump() | {"caution": limits.pop("caution")}
        parts = replace(parts, terrain=TerrainSettings.checked(values, "limits"))
    if limits:
        if parts.area is None:
            raise ModelError(f'the model "{parts.name}" gives no area verdict, so it has no limits to set')
        if parts.learned_area:
            raise ModelError(f'the model "{parts.name}" has learned its limits; set others in its recipe, and train')
        parts = replace(parts, area=Limits.checked(parts.area.model_dump() | limits, "limits"))
    return Model(parts, threads)


def as_model(model: Model | str | os.PathLike[str]) -> Model:
    return model if isinstance(model, Model) else load(model)
