"""The `python-keyword` kind: a Python function's parameter has a new name."""

from kpsmigrate.kinds.python_keyword.rule import PythonKeywordRule

__all__ = ["PythonKeywordRule"]
