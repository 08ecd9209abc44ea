"""Writing a plan into the tree, all or nothing, and taking it back.

New contents are staged in a run's folder and a journal is synced. Each staged file then trades
places with its source, so the folder ends up with the original files themselves and none is copied.
"""
