"""Plain data and small helpers that every other package uses."""
