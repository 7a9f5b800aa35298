"""From data sets to a model folder. Needs the `train` extra."""
