"""The `file` kind: moving files and folders, with all that names them."""
