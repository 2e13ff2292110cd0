"""A checkpoint in use: it scores steps and writes captions."""
