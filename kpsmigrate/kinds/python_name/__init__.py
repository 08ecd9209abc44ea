"""The `python-name` kind: a Python module or attribute has moved."""

from kpsmigrate.kinds.python_name.rule import PythonNameRule

__all__ = ["PythonNameRule"]
