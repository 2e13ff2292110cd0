"""Choosing the clips of a cut. These are pure functions, which run no model."""
