# MAML without SE gates.
extends: se-resnet-mtl
gates: null
