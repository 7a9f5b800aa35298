# The other reading: the gates start as the identity, and are trained with the head.
extends: se-resnet50
gates: {start: identity}
trains: gates
