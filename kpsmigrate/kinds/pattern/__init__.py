"""The `pattern` kind.

Code and patterns are both read as terms (`cpp/syntax/terms.py`). A search starts from a pattern's rarest
token, compares the terms around it, and then fits the replacement to its place.
"""
