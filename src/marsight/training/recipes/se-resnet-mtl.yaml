# The paper's SE-ResNet-MTL: the trained SE-ResNet50, then MAML.
extends: se-resnet50
meta:
  method: maml # or fomaml, reptile, meta-baseline
  adapts: head # or gates (with the head), or everything
  first_stage: null
  shots: 5
  queries: 15
  inner_rate: 0.01
  inner_steps: 5 # the paper gives no number; this is that of MAML's authors
  schedule:
    epochs: 40
    batch: 20 # the tasks of an epoch, which is one step of the outer loop
    learning_rate: 0.001
    # body_rate is the body's share of both rates. It is 0.01 where everything adapts, and else 1.
    weight_decay: 0.0001
    decay: none
    watch: train_loss
    patience: 5
    keep: train_loss
