"""The `include` kind, and the `include` key of other kinds."""
