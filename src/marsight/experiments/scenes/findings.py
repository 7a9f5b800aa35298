"""The stages' figures, looked up by model and method."""

from dataclasses import dataclass

from marsight.datasets.sample import Dataset
from marsight.experiments.stages import Record

Entry = tuple[str, str]
"""A supervised model, and the method that adapts it."""


@dataclass(frozen=True)
class Findings:
    dataset: Dataset
    models: Record
    few_shot: Record

    def whole(self, entry: Entry) -> Record:
        """The model on the full set: the meta-trained one if the method makes one, else the supervised one."""
        model, method = entry
        record: Record = self.few_shot[model][method]
        return record if "test" in record else self.models[model]

    def episodes(self, entry: Entry, shots: int, trial: str = "known") -> Record | None:
        model, method = entry
        record: Record | None = self.few_shot[model][method].get(trial, {}).get(str(shots))
        return record

    @property
    def best(self) -> str:
        """The supervised model that does best on val."""
        trained = [name for name in self.models if name != "onboard"]
        return max(trained, key=lambda name: self.models[name]["val"]["accuracy"])
