"""Captioners: a scene's frames in, one sentence out."""
