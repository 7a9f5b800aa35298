"""The DeepLabV3+/EfficientNet paper's segmenters and area classifiers."""
