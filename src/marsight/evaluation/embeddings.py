"""A set's embeddings from the runtime, so that many heads can be scored on one pass over the files."""

from collections.abc import Sequence

import numpy as np

from marsight.arrays import Floats
from marsight.datasets.sample import Sample
from marsight.errors import DataError
from marsight.evaluation.scores import SceneAnswer, SceneScores
from marsight.progress import Track, silent
from marsight.runtime.model import Model
from marsight.runtime.scene import References, SceneHead


def embed(model: Model, samples: Sequence[Sample], track: Track = silent) -> Floats:
    rows = []
    for path, embedding in track(model.embed([sample.path for sample in samples]), "Embedding", len(samples)):
        if isinstance(embedding, str):
            raise DataError(f"{path}: {embedding}")
        rows.append(embedding)
    return np.array(rows)


def labelled_embeddings(model: Model, samples: Sequence[Sample], classes: Sequence[str], track: Track) -> References:
    return References(embed(model, samples, track), np.array([classes.index(s.label or "") for s in samples]))


def score_head(head: SceneHead, embeddings: Floats, samples: Sequence[Sample]) -> SceneScores:
    answers = [
        SceneAnswer(sample.label or "", head.classes[row.argmax()], float(row.max()), sample.camera)
        for sample, row in zip(samples, head.probabilities(embeddings), strict=True)
    ]
    return SceneScores.of(answers, head.classes)
