"""Objectives, the training loop, and the trained model in use."""
