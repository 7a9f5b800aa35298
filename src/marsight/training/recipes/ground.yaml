# For a workstation: a linear head on DINOv2-S, frozen.
extends: onboard-msl
model: DINOv2-S
most_a_class: 400
