"""A new scene head on an existing model's encoder."""
