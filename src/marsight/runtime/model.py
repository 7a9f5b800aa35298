"""A loaded model: images in, Results out."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from marsight.arrays import Bytes
from marsight.errors import ModelError, ProductError
from marsight.products import Frame, Identity, Source, find_products, parse_name, read_frame
from marsight.runtime import quality, terrain
from marsight.runtime.area import Limits, Shares, Verdict, apply_rule_carefully
from marsight.runtime.folder import ModelParts, locate, read_parts, write_parts
from marsight.runtime.network import Network, Outputs
from marsight.runtime.parallel import default_threads, ordered_map
from marsight.runtime.preprocessing import input_shape, to_grey
from marsight.runtime.result import Result
from marsight.runtime.scene import SURE
from marsight.vocabulary import ACTIONS, NOT_TERRAIN

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Analysis:
    """A Result with what it was made from. Those parts are None if the file failed."""

    result: Result
    frame: Frame | None = None
    outputs: Outputs | None = None


class Model:
    """Made by `marsight.load`. It holds no state between frames, and threads may share it."""

    def __init__(self, parts: ModelParts, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise ModelError("threads must be 1 or more")
        self.parts = parts
        self.threads = threads or default_threads()
        self._network = Network(parts.graph)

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

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a model folder. An existing one is never overwritten."""
        write_parts(self.parts, Path(folder))

    def _analysis(self, source: Source, threads: int) -> Analysis:
        path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        side = self.parts.preprocessing.side
        try:
            frame = read_frame(source, min_side=side, grey=True)
        except ProductError as error:
            origin = _origin(parse_name(os.path.basename(path or "")))
            verdict = Verdict("unknown", "The file could not be read.")
            return Analysis(Result(path, **origin, **_verdict(verdict), error=str(error)))
        grey = to_grey(frame, input_shape(frame.shape, side))
        outputs = self._network.run(grey, threads)
        scene = self._scene(outputs)
        ground = self._ground(frame, grey, outputs, scene)
        return Analysis(Result(path, **_origin(frame.identity), **scene, **ground), frame, outputs)

    def _scene(self, outputs: Outputs) -> dict[str, Any]:
        head = self.parts.scene
        if head is None or outputs.embedding is None:
            return {}
        scores = dict(zip(head.classes, head.probabilities(outputs.embedding).tolist(), strict=True))
        best = max(scores, key=scores.__getitem__)
        return {"scene": best, "confidence": scores[best], "sure": scores[best] >= SURE, "scores": scores}

    def _ground(self, frame: Frame, grey: Bytes, outputs: Outputs, scene: dict[str, Any]) -> dict[str, Any]:
        settings, limits = self.parts.terrain, self.parts.area
        if settings is None or outputs.terrain is None:
            return {}
        unfit = quality.too_small(frame.shape) or quality.blank(grey)
        if unfit:
            mask = np.full(frame.shape, NOT_TERRAIN, np.uint8)
        else:
            codes = terrain.classify(outputs.terrain, settings)
            if (
                border := terrain.black_border(grey[:: len(grey) // len(codes), :: len(grey) // len(codes)])
            ) is not None:
                codes[border] = NOT_TERRAIN
            mask = terrain.resize_codes(codes, frame.shape)
            if frame.missing is not None:
                mask[frame.missing] = NOT_TERRAIN
        shares = Shares.of(mask)
        fields = {"mask": mask, "ground": shares.ground, "sand": shares.sand, "big_rock": shares.big_rock}
        if limits is None:
            return fields
        if unfit:
            return fields | _verdict(Verdict("unknown", unfit))
        verdict = apply_rule_carefully(
            shares, terrain.expected_shares(outputs.terrain, settings), limits, settings.caution
        )
        if verdict.area == "safe" and scene.get("scene") == "invalid":
            verdict = Verdict("unknown", f"The scene is invalid ({scene['confidence']:.0%}): no near ground to judge.")
        return fields | _verdict(verdict)


def expand(sources: Source | Iterable[Source]) -> Iterator[Source]:
    """Each single picture of a source or of several, with folders replaced by the products below them."""
    if isinstance(sources, bytes | bytearray):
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
    """Open a bundled model by name, or a model folder. `limits` changes thresholds of the area rule."""
    parts = read_parts(locate(model if isinstance(model, str) else Path(model)))
    if limits:
        if parts.area is None:
            raise ModelError(f'the model "{parts.name}" gives no area verdict, so it has no limits to set')
        parts = replace(parts, area=Limits.checked(parts.area.model_dump() | dict(limits), "limits"))
    return Model(parts, threads)
