"""A local web page for looking through an archive, labelling it and learning from the labels."""

from marsight.review.app import create_app
from marsight.review.serving import serve

__all__ = ["create_app", "serve"]
