"""What the tests of `media` share."""


def pieces(source, spans):
    return [(source, span) for span in spans]
