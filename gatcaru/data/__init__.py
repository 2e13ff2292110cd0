"""Manifests, labels, splits and the store."""
