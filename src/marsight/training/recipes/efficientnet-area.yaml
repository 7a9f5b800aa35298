# The paper's comparison: EfficientNet-B0 judges the area from the image alone.
extends: hybrid
segmenter: null
