"""Detecting scenes: frame statistics, cuts, fades, KTS and stills."""
