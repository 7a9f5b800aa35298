"""Every stage of the experiment, in order."""

from dataclasses import asdict
from functools import partial

from marsight.datasets.scene_sets import scene_classes
from marsight.evaluation.embeddings import embed, score_head
from marsight.evaluation.latency import latencies
from marsight.experiments.scenes.few_shot import MetaStages, controls
from marsight.experiments.scenes.models import Bench, Supervised
from marsight.experiments.scenes.plan import ADAPTED, META_RUNS, MODELS
from marsight.experiments.stages import Record
from marsight.runtime.model import load


def measure_all(bench: Bench) -> Record:
    stages = bench.stages
    models: Record = {}
    few_shot: Record = {}
    for name in stages.progress(list(MODELS), "Models"):
        model = Supervised(name, bench)
        models[name] = stages.once(name, model.measure)
        if name in ADAPTED:
            few_shot[name] = _without_time(stages.once(f"{name}-controls", partial(_controls, model)))
        meta = MetaStages(model)
        for run in (run for run in META_RUNS if run.base == name):
            few_shot[name][run.key] = stages.once(run.name, partial(meta.measure, run))
    if load().classes == scene_classes(bench.dataset):
        few_shot["onboard"] = _without_time(stages.once("onboard", partial(_onboard, bench)))
        models["onboard"] = {split: few_shot["onboard"].pop(split) for split in ("val", "test")}
    folders = {name: name if name == "onboard" else stages.model(name) for name in models}
    test = bench.dataset.part("test")
    times = stages.once("latency", lambda: {name: latencies([load(folders[name])], test)[0] for name in folders})
    return {"models": {name: models[name] | {"latency_ms": times[name]} for name in models}, "few_shot": few_shot}


def _without_time(record: Record) -> Record:
    return {key: value for key, value in record.items() if key != "seconds"}


def _controls(model: Supervised) -> Record:
    head = load(model.bench.stages.model(model.name)).parts.scene
    assert head is not None
    return controls(model.bench, head, model.embeddings)


def _onboard(bench: Bench) -> Record:
    model = load()
    head = model.parts.scene
    assert head is not None
    embeddings = {key: embed(model, trial.samples) for key, trial in bench.trials.items()}
    scores = {
        split: asdict(score_head(head, embeddings[key], bench.trials[key].samples))
        for split, key in (("val", "val"), ("test", "known"))
    }
    return scores | controls(bench, head, embeddings)
