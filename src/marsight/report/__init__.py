"""Results on disk: a CSV file, masks and a page."""
