# ResNet-50 with ImageNet's weights frozen, in the settings of the SE-ResNet-MTL paper's section 2.6.
task: scenes

backbone: resnet50 # or resnet18, mobilenetv2, efficientnet-b0, shufflenetv2, dinov2
pretrained: true
gates: null # SE gates, for a ResNet; see se-resnet50.yaml
trains: head # or gates (with the head), or everything
first_stage: null # all stages before this one stay frozen, such as layer4
measure_batch_norm: true # take batch norm's statistics from the training frames, as a frozen network in training mode does

side: 224
augmentations: [flip, brightness, contrast] # also: crop, colour, shift, scale, noise, rotate
views: 16 # of each frame, run once through the frozen stages and cached; null draws a new one at every step
pool: 0 # on our scene lists, add frames from their pool until a class has this many
balance: false # draw the classes evenly
label_smoothing: 0

schedule: # with Adam
  epochs: 200
  batch: 8
  learning_rate: 0.001
  body_rate: 1 # the body's share of that rate
  weight_decay: 0.0001
  repeats: 1 # passes over the frames in an epoch
  decay: plateau # halve the rate when `watch` has not improved for five epochs; or poly, or none
  watch: val_accuracy
  patience: 20 # stop when `watch` has not improved for this many epochs; null never stops early
  keep: val_loss # the best epoch by this figure; or last
mixed_precision: true # bfloat16 where the device has it; the paper keeps float32
seed: 42

meta: null # meta-training afterwards; see se-resnet-mtl.yaml
