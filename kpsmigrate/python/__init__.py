"""Python files and templates: Python's own names, and the C++ that strings and templates hold.

Only `scanning`, `matching`, `modules`, `apis` and what reads templates may be imported before a Python file
is known to be a candidate. The rest loads libcst, which is slow to import.
"""
