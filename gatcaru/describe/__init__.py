"""Pretrained captioners, and speech."""
