# A light baseline of the paper's table 7. Its ImageNet weights come from download.pytorch.org.
extends: resnet50
backbone: shufflenetv2
