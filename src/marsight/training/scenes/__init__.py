"""The SE-ResNet-MTL paper's scene classifiers."""
