"""The rule kinds. Each is a package or module that is imported when a rule file first uses it."""

from importlib import import_module

from kpsmigrate.kinds.base import Rule

KINDS = {
    "name": "name.rule:NameRule",
    "variable": "variable.rule:VariableRule",
    "include": "include.rule:IncludeRule",
    "pattern": "pattern.rule:PatternRule",
    "python-name": "python_name:PythonNameRule",
    "python-keyword": "python_keyword:PythonKeywordRule",
}


def rule_class(kind: str) -> type[Rule]:
    module, name = KINDS[kind].split(":")
    found: type[Rule] = getattr(import_module(f"{__name__}.{module}"), name)
    return found
