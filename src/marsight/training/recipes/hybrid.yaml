# DeepLabV3+ on DRN, and EfficientNet-B0 on its predicted masks. Of the training, the paper gives only the epochs and the
# augmentations, with ten views of each frame. The schedules' keys are explained in resnet50.yaml.
task: areas

segmenter: # null leaves a classifier on the image alone
  base: drn # or resnet, mobilenet
  output_stride: 8 # or 16, but not on drn
  pretrained: true
  schedule:
    {epochs: 500, repeats: 10, batch: 8, learning_rate: 0.001, body_rate: 0.1, weight_decay: 0.00001, decay: poly,
     watch: val_miou, patience: null, keep: val_miou}
classifier: # null leaves the stated rule on the mask
  backbone: efficientnet-b0
  pretrained: true
  schedule:
    {epochs: 100, repeats: 10, batch: 16, learning_rate: 0.001, body_rate: 0.5, weight_decay: 0.00001, decay: poly,
     watch: val_accuracy, patience: null, keep: val_accuracy}
limits: {} # of the area rule, such as {sand_dangerous: 0.2}; a classifier learns them for good

side: 256
augmentations: [flip, crop, colour, shift, scale, contrast, noise, rotate]
mixed_precision: true
seed: 42
