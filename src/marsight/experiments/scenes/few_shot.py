"""The few-shot stages: the meta-learning methods, and the controls that show what they add."""

from collections.abc import Callable, Mapping
from functools import cache

import torch
from torch import nn

from marsight.arrays import Counts, Floats
from marsight.datasets.episodes import Episodes
from marsight.datasets.scene_sets import scene_classes
from marsight.evaluation.few_shot import are_right
from marsight.experiments.scenes.models import Bench, Supervised
from marsight.experiments.scenes.plan import SHOTS, MetaRun
from marsight.experiments.stages import Record
from marsight.networks.classifier import Classifier
from marsight.runtime.scene import SceneHead
from marsight.training.meta.fine_tuning import FineTuning
from marsight.training.meta.meta_baseline import MetaBaseline
from marsight.training.meta.method import Method
from marsight.training.meta.tasks import Inputs, answer_episodes
from marsight.training.scenes.frames import CachedFrames, Frames
from marsight.training.scenes.learning import frames_of, learn_episodes, learner
from marsight.training.scenes.packing import Encoder

_NEW_HEAD_STEPS, _NEW_HEAD_RATES, _VAL_EPISODES = 20, (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1), 40


def _rows(embeddings: Floats) -> Inputs:
    values = torch.from_numpy(embeddings)
    return lambda items, _: values[list(items)]


def _answers(bench: Bench, trial: str, method: Method, episodes: Episodes, inputs: Inputs) -> Counts:
    if trial == "unseen":  # no output of the head means anything to these classes, so they take its first ones
        episodes = episodes._replace(classes=episodes.classes.argsort(axis=1))
    return answer_episodes(method, episodes, inputs)


def _scored(
    bench: Bench, methods: Callable[[int, int], Method], inputs: Mapping[str, Inputs], count: int, seeds: int
) -> Record:
    """By trial and shots. `methods` gives the method for a number of shots and a seed."""
    found: dict[str, dict[int, list[tuple[Episodes, Counts]]]] = {key: {shots: [] for shots in SHOTS} for key in inputs}
    for shots in SHOTS:
        for seed in range(seeds):
            method = methods(shots, seed)
            for key in inputs:
                episodes = bench.trials[key].episodes(shots, count, seed)
                found[key][shots].append((episodes, _answers(bench, key, method, episodes, inputs[key])))
    return {key: {str(shots): bench.trials[key].record(found[key][shots]) for shots in SHOTS} for key in inputs}


def controls(bench: Bench, head: SceneHead, embeddings: Mapping[str, Floats]) -> Record:
    """What a supervised model does with no meta-training, by four ways of using the support set."""
    inputs = {key: _rows(rows) for key, rows in embeddings.items()}
    val, setting = inputs.pop("val"), bench.plan.few_shot["head"]
    meta = bench.plan.meta_recipe(MetaRun("resnet50", "maml"), 1).meta
    assert meta is not None

    def classifier(share: float) -> Classifier:
        linear = nn.Linear(*head.weights.shape[::-1])
        linear.load_state_dict({"weight": share * torch.tensor(head.weights), "bias": share * torch.tensor(head.bias)})
        return Classifier(nn.Sequential(), linear)

    @cache
    def new_head(shots: int) -> Method:
        """Its rate is chosen on val, so that the baseline is not weakened by one that does not suit its features."""
        episodes = bench.trials["val"].episodes(shots, _VAL_EPISODES, 0)
        candidates = [FineTuning(classifier(0), rate, _NEW_HEAD_STEPS) for rate in _NEW_HEAD_RATES]
        return max(candidates, key=lambda method: are_right(answer_episodes(method, episodes, val)).mean())

    def scored(method: Callable[[int], Method], trials: Mapping[str, Inputs] = inputs) -> Record:
        return _scored(bench, lambda shots, _: method(shots), trials, setting.episodes, setting.seeds)

    return {
        "no-adaptation": scored(lambda _: FineTuning(classifier(1), 0, 0), {"known": inputs["known"]}),
        "prototypes": scored(lambda _: MetaBaseline(classifier(1), 0, 0)),
        "fine-tuning": scored(lambda _: FineTuning(classifier(1), meta.inner_rate, meta.inner_steps)),
        "new-head": scored(new_head),
    }


class MetaStages:
    """The meta-learning runs on one supervised model. Those that adapt the same stages share their cached features."""

    def __init__(self, base: Supervised) -> None:
        self._base, self._bench = base, base.bench
        self._frames: dict[tuple[str, int], Frames | CachedFrames] = {}

    def measure(self, run: MetaRun) -> Record:
        base, bench, setting = self._base, self._bench, self._bench.plan.setting(run)
        record: Record = {"epochs": {}}

        def trained(shots: int, seed: int) -> Method:
            recipe = bench.plan.meta_recipe(run, shots)
            assert recipe.meta is not None
            network, frozen, method = learner(base.trained[0], recipe.meta)
            history = learn_episodes(
                method,
                recipe.meta,
                bench.dataset,
                lambda: self._through(frozen, "train"),
                bench.stages.scratch(f"{run.name}-{shots}-{seed}"),
                recipe.seed + seed,
                bench.stages.devices,
                bench.stages.track(run.name),
            )
            record["epochs"].setdefault(str(shots), []).append(len(history))
            if (shots, seed) == (max(SHOTS), 0):
                same_body = run.adapts == "head"
                encoder = base.encoder if same_body else Encoder.export(network, recipe, bench.dataset, base.track)
                record.update(base.keep(run.name, network, recipe, encoder), history=history)
            return method

        trials = [key for key in bench.trials if key != "val"]
        if run.adapts == "head":
            inputs = {key: _rows(base.embeddings[key]) for key in trials}
        else:  # the body changes with each episode, so torch runs it
            meta = bench.plan.meta_recipe(run, 1).meta
            assert meta is not None
            inputs = {key: self._through(learner(base.trained[0], meta)[1], key).inputs for key in trials}
        scores = _scored(bench, trained, inputs, setting.episodes, setting.seeds)
        return scores | record

    def _through(self, frozen: nn.Sequential, part: str) -> Frames | CachedFrames:
        """The training frames, or a trial's, through the frozen stages."""
        if (part, len(frozen)) not in self._frames:
            bench, recipe, track = self._bench, self._base.recipe, self._base.track
            if part == "train":
                frames = frames_of(bench.dataset.part(part), scene_classes(bench.dataset), recipe, frozen, track)
            else:
                frames = frames_of(bench.trials[part].samples, bench.trials[part].classes, recipe, frozen, track)
            self._frames[part, len(frozen)] = frames.cached(recipe.views if part == "train" else 1, recipe.seed, track)
        return self._frames[part, len(frozen)]
