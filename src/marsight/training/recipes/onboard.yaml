# The bundled model. A recipe of your own needs only the keys that differ from these.
task: onboard

backbone: mobilenetv4_conv_small.e2400_r224_in1k # a timm network with features at strides 8, 16 and 32
pretrained: true
teacher: vit_small_patch14_dinov2.lvd142m # a timm ViT with 14-pixel patches; null trains without distillation
width: 48 # of the decoder
embedding: 384 # a sixth of it is trained, and the rest comes from a frozen copy of the backbone

sides: [192, 192, 224, 256] # picture sizes, each for an equal share of the steps; the model runs at the last
panorama_side: 320 # the short side at which it reads a panorama
steps: 14000
finish: 0.27 # a share of those steps more, at the last size and 0.4 of the rate, with more of the rare views
batch: 24
learning_rate: 0.001 # the peak of a cosine schedule, with Muon (Jordan et al., 2024)
weight_decay: 0.05
losses:
  terrain: 1.0
  overlap: 0.7
  is_terrain: 1.0
  hazard_shares: 0.1
  tracks: 1.0
  scene: 0.5
  topic: 0.2 # MSL v2.1's 19 classes
  damage: 3.0
  frame_distillation: 0.5
  patch_distillation: 1.0
checkpoint_every: 200
seed: 0

max_missed: 0.01 # dangerous validation frames, clean or degraded, that may be called safe when the thresholds are chosen
max_int8_loss: 0.03 # of validation mIoU, area accuracy or scene accuracy; past it the int8 model is refused
