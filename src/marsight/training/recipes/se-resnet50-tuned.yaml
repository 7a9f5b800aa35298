# Not in the paper: every weight is fine-tuned, on more frames and more varied views.
extends: se-resnet50-gates
trains: everything
measure_batch_norm: false
augmentations: [flip, crop, contrast, colour, noise, rotate]
pool: 400
balance: true
label_smoothing: 0.1
schedule: {epochs: 20, batch: 16, body_rate: 0.1, decay: poly, patience: null, keep: last}
