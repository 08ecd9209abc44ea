"""Planning: from a tree and rules to the files as they would be. Nothing here writes or prints."""
