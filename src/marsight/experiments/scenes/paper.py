"""The figures that the SE-ResNet-MTL paper prints, by our names for its models."""

from marsight.experiments.scenes.plan import LITERAL

FRAMES = {"artifacts": 193, "invalid": 176, "regolith": 227, "rocks": 223, "rover_tracks": 181}
"""Table 2."""

ACTIVATION_COLUMNS = ("Accuracy", "Train accuracy", "Val loss", "Train loss", "Best epoch", "Gap", "Time, ms")
ACTIVATIONS = {
    "relu": (0.9552, 0.9274, 0.1586, 0.2155, 45, -0.0278, 7.727),
    "gelu": (0.9403, 0.9437, 0.1620, 0.1944, 39, 0.0034, 8.5),
    "hardswish": (0.9303, 0.9212, 0.1827, 0.2482, 51, -0.0091, 7.984),
    "leaky-relu": (0.9303, 0.9262, 0.1997, 0.2202, 44, -0.0041, 7.563),
}
"""Tables 3 and 4."""
GIGA_OPERATIONS, MEGA_PARAMETERS = 4.14, 26.05

FEW_SHOT = {
    (LITERAL, "maml"): {1: (0.905, 0.014), 5: (0.915, 0.026)},
    ("resnet50", "maml"): {1: (0.873, 0.037), 5: (0.863, 0.017)},
    (LITERAL, "fomaml"): {1: (0.898, 0.026), 5: (0.892, 0.021)},
    (LITERAL, "reptile"): {1: (0.855, 0.026), 5: (0.872, 0.036)},
    (LITERAL, "meta-baseline"): {1: (0.498, 0.080), 5: (0.560, 0.023)},
    ("resnet50-scratch", "new-head"): {1: (0.573, 0.069), 5: (0.685, 0.036)},
    ("resnet50", "new-head"): {1: (0.445, 0.082), 5: (0.733, 0.024)},
    (LITERAL, "new-head"): {1: (0.477, 0.061), 5: (0.661, 0.045)},
    ("resnet18", "new-head"): {1: (0.640, 0.096), 5: (0.693, 0.068)},
    ("mobilenetv2", "new-head"): {1: (0.581, 0.140), 5: (0.664, 0.039)},
    ("efficientnet-b0", "new-head"): {1: (0.595, 0.082), 5: (0.797, 0.054)},
    ("shufflenetv2", "new-head"): {1: (0.520, 0.019), 5: (0.563, 0.029)},
}
"""Tables 5 to 7, by shots: the mean and half of its interval. Its fine-tuned models score far below their accuracy on
the full set, so we take it that they got a new head."""

FULL_SET = {
    ("resnet50-scratch", "new-head"): (0.7811, 0.7964, 0.7829, 0.7754),
    ("resnet50", "new-head"): (0.9353, 0.9428, 0.9403, 0.9382),
    (LITERAL, "new-head"): (0.9552, 0.9568, 0.9575, 0.9566),
    ("resnet50", "maml"): (0.8607, 0.8730, 0.8647, 0.8646),
    (LITERAL, "maml"): (0.9005, 0.9106, 0.8974, 0.9001),
    ("resnet18", "new-head"): (0.8209, 0.8358, 0.8142, 0.8140),
    ("mobilenetv2", "new-head"): (0.7761, 0.7850, 0.7774, 0.7692),
    ("efficientnet-b0", "new-head"): (0.8806, 0.8878, 0.8872, 0.8823),
    ("shufflenetv2", "new-head"): (0.8557, 0.8672, 0.8613, 0.8605),
}
"""Tables 6 and 7: accuracy, precision, recall and F1."""
