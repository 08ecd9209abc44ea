"""Running both sides of a kernel on a GPU."""
