# The bundled model. A recipe of your own needs only the keys that differ from these.
task: onboard

backbone: mobilenetv4_conv_small.e2400_r224_in1k # a timm network with features at strides 8, 16 and 32
pretrained: true
teacher: vit_small_patch14_dinov2.lvd142m # a timm ViT with 14-pixel patches; null trains without distillation
width: 48 # of the decoder
embedding: 384

sides: [192, 224, 256] # picture sizes, each for an equal share of the steps; the model runs at the last
steps: 20000
batch: 16
learning_rate: 0.001 # the peak of a cosine schedule, with AdamW
weight_decay: 0.05
losses:
  terrain: 1.0
  overlap: 0.7
  is_terrain: 1.0
  tracks: 1.0
  scene: 0.5
  frame_distillation: 1.0
  patch_distillation: 1.0
checkpoint_every: 200
seed: 0

max_missed: 0.02 # dangerous validation frames that may be called safe, when the thresholds are chosen
max_int8_loss: 0.03 # of validation mIoU, area accuracy or scene accuracy; past it the int8 model is refused
