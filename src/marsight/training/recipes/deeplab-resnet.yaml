# DeepLabV3+ on ResNet-50.
extends: deeplab-drn
segmenter: {base: resnet, output_stride: 16}
