"""Bringing the videos of a store up to date."""
