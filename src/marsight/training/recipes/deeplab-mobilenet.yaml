# DeepLabV3+ on MobileNetV2.
extends: deeplab-drn
segmenter: {base: mobilenet, output_stride: 16}
