"""Sentence embeddings and the text summary."""
