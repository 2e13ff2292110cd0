"""The review app: a local web server over a folder of results."""
