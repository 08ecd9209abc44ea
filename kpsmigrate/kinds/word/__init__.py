"""The `word` kind: whole words outside code."""
