# The paper's SE-ResNet50, read literally: gates that ImageNet never trained stay frozen with the rest.
extends: resnet50
gates:
  start: random # or identity
  activation: relu # between a gate's two layers; or gelu, hardswish, leaky-relu
  reduction: 16
