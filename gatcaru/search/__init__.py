"""Finding moments by a description of what is seen or said."""
