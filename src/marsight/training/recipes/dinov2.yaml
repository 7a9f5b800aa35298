# Not in the paper: DINOv2-S, with its later half fine-tuned.
extends: se-resnet50-tuned
backbone: dinov2
gates: null
first_stage: block7
views: null
schedule: {epochs: 10, learning_rate: 0.0005}
