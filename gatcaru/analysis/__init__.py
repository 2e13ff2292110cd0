"""One pass over a video, the words that are added later, and the cache of both."""
