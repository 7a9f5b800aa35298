# The paper's baseline: ResNet-50 from random weights.
extends: resnet50
pretrained: false
trains: everything
measure_batch_norm: false
