"""The module that provides a rule's `to`, which may do so by way of `from`."""

import sys
from collections.abc import Iterable, Iterator

from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.kinds.python_name.rule import PythonNameRule
from kpsmigrate.python.lookup import Lookup
from kpsmigrate.python.modules import Modules, starts_with
from kpsmigrate.python.source import Source
from kpsmigrate.workspace.words import holds_word


def is_wrapper(source: Source, rule: PythonNameRule, modules: Modules) -> bool:
    """Whether the rule would make a module import `to` from itself."""
    module = modules.name_of(source.path)
    if starts_with(module, rule.new):
        # A package that has only moved, or left a shim behind, still names itself in the old way.
        lives_on = rule.old[0] in sys.stdlib_module_names or any(
            not holds_word(modules.tree.read(path), rule.new[-1]) for path in modules.paths_of(rule.old)
        )
        is_plain_module = module == rule.new != modules.package_of(source.path)
        return (lives_on and not starts_with(rule.new, rule.old)) or is_plain_module
    if module != modules.home_of(rule.new) or module == modules.home_of(rule.old):
        return False
    lookup = Lookup(source, modules)
    return bool(lookup.variable(rule.new[len(module)], lookup.top))


def self_reference(rule: PythonNameRule, outcomes: Iterable[Outcome]) -> Iterator[Diagnostic]:
    """One finding in place of all that the rule would change in such a module."""
    changes = (outcome for outcome in outcomes if isinstance(outcome, Change))
    if first := min(changes, key=lambda change: change.offset, default=None):
        problem = f"This module provides {'.'.join(rule.new)}, which may rely on {'.'.join(rule.old)}."
        message = f"{problem} Add a skip comment, or edit the module by hand."
        yield Diagnostic(rule.id, first.path, first.offset, "self-reference", message)
