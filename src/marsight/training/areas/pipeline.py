"""From frames with masks to the model folder of a segmenter, an area classifier or the hybrid."""

from collections.abc import Mapping

from marsight.datasets.mask_sets import open_mask_set, with_val
from marsight.evaluation import Evaluation, evaluate_set
from marsight.networks.hybrid import Hybrid
from marsight.runtime.folder import ModelParts
from marsight.runtime.model import Model
from marsight.training.areas.learning import TERRAIN, AreaLearner
from marsight.training.areas.recipe import AreaRecipe
from marsight.training.card import versions, with_card
from marsight.training.export import to_onnx
from marsight.training.loop import History
from marsight.training.tasks import Job
from marsight.training.workspace import open_workspace


def run(job: Job) -> Model:
    settings, folder, track = AreaRecipe.load(job.recipe), job.out, job.track
    learner = AreaLearner(settings, with_val(open_mask_set(job.data, job.only)), job.devices, track)
    work = open_workspace(folder, settings, learner.dataset.samples, resume=job.resume)
    parts, _ = pack(folder.name, learner, learner.learn(work / "segmenter", work / "classifier"))
    return Model(parts)


def pack(name: str, learner: AreaLearner, histories: Mapping[str, History]) -> tuple[ModelParts, dict[str, Evaluation]]:
    """The model, and its scores by split."""
    recipe, dataset, segmenter, classifier = learner.recipe, learner.dataset, learner.segmenter, learner.classifier
    network = (
        Hybrid(segmenter, classifier, TERRAIN.terrain_cut) if segmenter and classifier else segmenter or classifier
    )
    assert network is not None
    outputs = [output for output, part in (("terrain", segmenter), ("area", classifier)) if part]
    parts = ModelParts(
        name,
        to_onnx(network, (3, recipe.side, recipe.side), outputs),
        learner.preprocessing,
        scene=None,
        terrain=TERRAIN if segmenter else None,
        area=recipe.limits,
        learned_area=classifier is not None,
        provenance={
            "precision": "float32",
            "recipe": recipe.model_dump(mode="json"),
            "epochs": {part: len(history) for part, history in histories.items()},
            "data": {"terrain_set": dataset.name, "frames": len(dataset.part("train"))},
            "versions": versions(),
        },
    )
    model = Model(parts)
    scores = {split: evaluate_set(dataset, model, split, learner.track) for split in dataset.splits if split != "train"}
    return with_card(parts, "areas", {(dataset.name, split): {"float32": s} for split, s in scores.items()}), scores
