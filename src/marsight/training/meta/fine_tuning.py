"""Plain fine-tuning: gradient steps on the support set, from weights that were never meta-trained."""

from marsight.training.meta.method import Method


class FineTuning(Method):
    meta_trained = False
