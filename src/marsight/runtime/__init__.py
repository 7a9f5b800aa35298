"""A Frame becomes a Result. Needs neither torch nor a network."""
