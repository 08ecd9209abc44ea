"""The `pattern` kind.

Code and patterns are both read as levels: runs of items, in which a bracket and all that it holds is one
item. Each item has a role that says how tightly it binds, which is all that matching and parentheses need.
That works in macro bodies and on half a statement, where no parser gives a tree.
"""
