"""Labelled frames: the public layouts, users' folders and label files, and the tools that build a set."""
