"""Wiring: one file for each command."""
