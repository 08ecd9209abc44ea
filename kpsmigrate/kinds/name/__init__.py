"""The `name` kind: namespaces, types, functions, constants and macros."""
