"""Finding speech in a video's sound, and transcribing it."""
