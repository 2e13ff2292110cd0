"""How well scores and captions agree with people's."""
