"""The paths in build files: a reader for each language, and one way to follow what they read."""
