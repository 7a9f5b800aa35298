# A light baseline of the paper's table 7.
extends: resnet50
backbone: efficientnet-b0
