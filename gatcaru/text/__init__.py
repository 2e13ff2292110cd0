"""Sentences and their embeddings, the text summary and the chapters."""
