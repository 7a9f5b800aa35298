# DeepLabV3+ on DRN-D-54, with the stated rule on its mask.
extends: hybrid
classifier: null
