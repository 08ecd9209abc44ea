"""Finding the calls of a function, and renaming the keyword there."""

from collections.abc import Collection, Iterator

import libcst as cst

from kpsmigrate.core.outcomes import AtomicGroup, Diagnostic, Outcome
from kpsmigrate.core.reasons import Reason
from kpsmigrate.kinds.python_keyword.rule import CONSTRUCTORS, PythonKeywordRule
from kpsmigrate.python import syntax
from kpsmigrate.python.flow import Flow, Value, class_of_self
from kpsmigrate.python.modules import Dotted


def defined_name(value: Value) -> Dotted:
    """The full name of a function or class. Empty inside a function."""
    chain = [
        node
        for node in (value.node, *value.lookup.source.ancestors(value.node))
        if isinstance(node, cst.FunctionDef | cst.ClassDef)
    ]
    if any(isinstance(node, cst.FunctionDef) for node in chain[1:]):
        return ()
    return (*value.lookup.module, *(node.name.value for node in reversed(chain)))


class Calls:
    def __init__(self, flow: Flow, rule: PythonKeywordRule) -> None:
        self.flow = flow
        self.lookup = flow.lookup
        self.source = flow.lookup.source
        self.rule = rule
        self.targets = self._identities(rule.function)
        function = flow.canonical(rule.function)
        home = flow.modules.home_of(function[:-1])
        self.is_method = len(function) - len(home) > 1 if home else function[-2].lstrip("_")[:1].isupper()
        # A definition and its calls work only if they change together.
        self.atomic_groups = [AtomicGroup("keyword", rule.id, ".".join(function))] if home else []

    def _identities(self, name: Dotted) -> set[Dotted]:
        """What runs when a name is called."""
        names = (name, *((*name, member) for member in CONSTRUCTORS)) if name else ()
        return {self.flow.canonical(name) for name in names}

    def diagnostic(self, node: cst.CSTNode, code: Reason, message: str, holding: bool = False) -> Diagnostic:
        return self.source.diagnostic(
            self.rule.id, self.source.start(node), code, message, self.atomic_groups if holding else ()
        )

    def outcomes(self, spellings: Collection[str]) -> Iterator[Outcome]:
        for call in self.source.all(cst.Call):
            callee = call.func
            if syntax.last_name(callee) in ("partial", "partialmethod") and call.args:
                callee = call.args[0].value
            if syntax.last_name(callee) in (*spellings, *CONSTRUCTORS, "cls"):
                verdicts = {self._is_target(name) for name in self._callees(callee)}
                if verdicts - {False}:
                    yield from self._rename(call, certain=verdicts == {True})

    def _is_target(self, name: Dotted | None) -> bool | None:
        return None if name is None else bool(self._identities(name) & self.targets)

    def _callees(self, callee: cst.BaseExpression) -> Iterator[Dotted | None]:
        """None is the member of an object of unknown class."""
        value = Value(self.lookup, callee)
        names = self.lookup.full_names(callee)
        if isinstance(callee, cst.Attribute) and not any(map(self._is_target, names)):
            if self.is_method or callee.attr.value in CONSTRUCTORS:
                for origin in self.flow.origins(value.at(callee.value)):
                    yield from (
                        name for name in self._members(origin, callee.attr.value) if name or self.is_method
                    )
        elif syntax.spelling(callee) == ("cls",):
            yield from (defined_name(owner) for o in self.flow.origins(value) if (owner := class_of_self(o)))
        else:
            # Of several `import *`, the one that has the name is meant.
            starred = (
                not self.lookup.variable_at(syntax.spelling(callee)[0], callee)
                if syntax.spelling(callee)
                else False
            )
            yield from filter(self._is_target, names) if starred else names

    def _members(self, owner: Value, member: str) -> Iterator[Dotted | None]:
        source, node = owner.lookup.source, owner.node
        annotation = node.annotation if isinstance(node, cst.Param) else None
        if found := class_of_self(owner):
            yield (
                (*defined_name(found), member)
                if defined_name(found)
                else self.flow.inherited(found, (member,))
            )
        elif isinstance(node, cst.Call) and syntax.spelling(node.func) == ("super",):
            inside = source.enclosing(node, cst.ClassDef)
            yield self.flow.inherited(owner.at(inside), (member,)) if inside else None
        elif isinstance(node, cst.Call) or annotation:
            spelled = annotation.annotation if annotation else cst.ensure_type(node, cst.Call).func
            for name in owner.lookup.full_names(spelled):
                is_class = name and name[-1].lstrip("_")[:1].isupper() and name[0] != "typing"
                yield (*name, member) if is_class or self._is_target((*name, member)) else None
        elif isinstance(node, cst.Name) and not syntax.is_variable(source, node):
            yield ()  # a module from outside the tree
        elif syntax.spelling(node) != ("None",):
            yield (
                () if isinstance(node, cst.ClassDef | cst.BaseString | cst.BaseList | cst.BaseDict) else None
            )

    def _rename(self, call: cst.Call, certain: bool) -> Iterator[Outcome]:
        old, new, function = self.rule.old, self.rule.new, ".".join(self.rule.function)
        passed = list(self._keywords(call))
        names = [name for name, _, _ in passed]
        for name, node, span in passed:
            if name == old and not certain:
                yield self.diagnostic(
                    node, "unknown-callee", f"This may call {function}. If it does, write `{new}`."
                )
            elif name == old and new in names:
                yield self.diagnostic(
                    node,
                    "name-clash",
                    f"This call passes `{new}` as well. Keep one of the two.",
                    holding=True,
                )
            elif name == old:
                yield self.source.change(
                    self.rule.id, span[0], [self.source.edit(span, new)], self.atomic_groups
                )
            elif name is None and certain and old not in names and new not in names:
                message = f"These may hold `{old}`, which {function} now calls `{new}`. Check their origin."
                yield self.diagnostic(node, "unpacked-keywords", message)

    def _keywords(self, call: cst.Call) -> Iterator[tuple[str | None, cst.CSTNode, tuple[int, int]]]:
        """Each keyword, where it is passed and where it is spelled. None stands for any."""
        for argument in call.args:
            value = argument.value
            if argument.keyword:
                yield argument.keyword.value, argument.keyword, self.source.span(argument.keyword)
            elif argument.star != "**":
                continue
            elif (
                isinstance(value, cst.Call)
                and syntax.spelling(value.func) == ("dict",)
                and all(a.keyword or a.star == "**" for a in value.args)
            ):
                yield from self._keywords(value)
            elif isinstance(value, cst.Dict):
                for pair in value.elements:
                    key = pair.key if isinstance(pair, cst.DictElement) else pair.value
                    span = (
                        syntax.string_span(self.source, key) if isinstance(key, cst.SimpleString) else (0, 0)
                    )
                    yield syntax.string_value(key), key, span
            else:
                yield None, value, (0, 0)
