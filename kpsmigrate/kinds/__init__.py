"""The rule kinds. Each is a package or module that is imported when a rule file first uses it."""

from importlib import import_module

from kpsmigrate.kinds.base import Rule

KINDS = {
    "name": "name.rule:NameRule",
    "variable": "variable.rule:VariableRule",
    "include": "include.rule:IncludeRule",
    "pattern": "pattern.rule:PatternRule",
    "file": "file.rule:FileRule",
    "word": "word.rule:WordRule",
    "python-name": "python_name:PythonNameRule",
    "python-keyword": "python_keyword:PythonKeywordRule",
}
_REPORTING_KINDS = KINDS | {"name": "name.reporting:ReportedName"}


def rule_class(kind: str, only_reports: bool = False) -> type[Rule]:
    module, name = (_REPORTING_KINDS if only_reports else KINDS)[kind].split(":")
    found: type[Rule] = getattr(import_module(f"{__name__}.{module}"), name)
    return found
