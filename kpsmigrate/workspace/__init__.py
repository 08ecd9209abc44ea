"""The user's files: configuration, listing, git, queries over files, caches and parallel work."""
