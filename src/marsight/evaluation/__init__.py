"""Score a model on labelled data, through the runtime and starting at the image file."""

from marsight.evaluation.few_shot import evaluate_few_shot
from marsight.evaluation.protocol import evaluate, evaluate_set
from marsight.evaluation.scores import Evaluation

__all__ = ["Evaluation", "evaluate", "evaluate_few_shot", "evaluate_set"]
