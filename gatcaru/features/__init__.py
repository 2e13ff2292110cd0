"""Frames and sound to `Streams`."""
