"""Every stage of the experiment, in order."""

from dataclasses import asdict, dataclass
from functools import partial

from torch import nn

from marsight.datasets.masks import read_mask
from marsight.datasets.sample import Dataset
from marsight.evaluation import evaluate_set
from marsight.evaluation.latency import latencies
from marsight.evaluation.scores import AreaScores, TerrainScores, mask_confusion, true_area
from marsight.experiments.areas.plan import HYBRID, IMAGE_ALONE, SEGMENTERS, Plan
from marsight.experiments.stages import Record, Stages
from marsight.mission.comparison import compare_on
from marsight.mission.world import Course, Frames
from marsight.networks.cost import Cost
from marsight.runtime.area import Limits, learned_verdict
from marsight.runtime.model import Analysis, Model, load
from marsight.training.areas.learning import AreaLearner
from marsight.training.areas.pipeline import pack


@dataclass(frozen=True)
class Bench:
    stages: Stages
    plan: Plan
    dataset: Dataset
    rocks: Dataset | None

    def measure_all(self) -> Record:
        stages = self.stages
        models = {
            name: stages.once(name, partial(self._trained, name)) for name in stages.progress(SEGMENTERS, "Bases")
        }
        best = max(SEGMENTERS, key=lambda name: models[name]["val"]["terrain"]["miou"])
        models[HYBRID] = stages.once(HYBRID, partial(self._trained, HYBRID, best))
        models[IMAGE_ALONE] = stages.once(IMAGE_ALONE, partial(self._trained, IMAGE_ALONE))
        models["onboard"] = stages.once("onboard", self._onboard)
        folders = {name: name if name == "onboard" else stages.model(name) for name in models}
        test = self.dataset.part("test")
        times = stages.once("latency", lambda: {name: latencies([load(folders[name])], test)[0] for name in folders})
        drives = stages.once(
            "traverse", lambda: {name: self._drives(load(folders[name])) for name in (HYBRID, "onboard")}
        )
        return {
            "best": best,
            "models": {name: models[name] | {"latency_ms": times[name]} for name in models},
            "traverse": {name: drives[name] for name in (HYBRID, "onboard")},
        }

    def _trained(self, name: str, segmenter: str | None = None) -> Record:
        stages, recipe = self.stages, self.plan.recipe(name, segmenter)
        learner = AreaLearner(recipe, self.dataset, stages.devices, stages.track(name))
        histories = learner.learn(stages.scratch(segmenter or name), stages.scratch(f"{name}-classifier"))
        parts, scores = pack(name, learner, histories)
        stages.keep_model(parts)
        networks: list[nn.Module] = [network for network in (learner.segmenter, learner.classifier) if network]
        costs = [asdict(Cost.of(network, recipe.side)) for network in networks]
        return {
            "recipe": recipe.model_dump(mode="json"),
            "history": histories,
            "cost": {key: sum(cost[key] for cost in costs) for key in costs[0]},
            **{split: evaluation.to_dict() for split, evaluation in scores.items()},
            **self._details(Model(parts)),
        }

    def _onboard(self) -> Record:
        model = load()
        return {"test": evaluate_set(self.dataset, model, "test").to_dict(), **self._details(model)}

    def _details(self, model: Model) -> Record:
        """What `evaluate` does not give: each test frame's scores, and the area network's own answers."""
        test, scheme = self.dataset.part("test"), self.dataset.scheme
        assert scheme is not None
        frames, own = [], []
        for sample, analysis in zip(test, model.map(_itself, [sample.path for sample in test]), strict=True):
            assert sample.mask is not None
            truth, result = read_mask(sample.mask, scheme), analysis.result
            area = true_area(truth, Limits()) or "unknown"
            frame: Record = {"truth": area, "area": result.area}
            if analysis.outputs and analysis.outputs.area is not None:
                frame["network"] = learned_verdict(analysis.outputs.area).area
                own.append((area, frame["network"]))
            if result.mask is not None:
                frame["pixels"] = TerrainScores.of(mask_confusion(truth, result.mask, scheme), 1, scheme).confusion
            frames.append(frame)
        rocks = self.rocks and model.parts.terrain and evaluate_set(self.rocks, model).to_dict()["terrain"]
        return {"frames": frames, "network_area": asdict(AreaScores.of(own)) if own else None, "rocks": rocks}

    def _drives(self, model: Model) -> Record:
        frames = Frames.of(self.dataset, "test", Limits())
        return compare_on(frames, model, range(self.plan.maps), Course(), self.stages.track(model.parts.name))


def _itself(analysis: Analysis) -> Analysis:
    return analysis
