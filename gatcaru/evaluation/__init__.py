"""Metrics and baselines: how well scores and captions agree with people's."""
