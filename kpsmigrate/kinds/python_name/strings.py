"""Names that no variable carries: entries of `__all__`, imports by string, and what `import *` brings."""

import re
from collections.abc import Iterator

import libcst as cst

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.kinds.python_name.bindings import Bindings
from kpsmigrate.python import syntax
from kpsmigrate.python.modules import Dotted
from kpsmigrate.python.source import Span

_BY_FULL_NAME = ("import_module", "__import__", "find_spec", "importorskip", "patch", "setattr", "delattr")
_EXAMPLE_LINE = re.compile(
    r"^[ \t]*(?:>>>|\.\.\.) +(?:from (?P<origin>[\w.]+) import\b)?(?P<code>[^#\n]*)", re.M
)
_BY_ATTRIBUTE = ("getattr", "hasattr", "setattr", "delattr", "object")


def string_outcomes(bindings: Bindings) -> Iterator[Outcome]:
    yield from _exports(bindings)
    yield from _starred(bindings)
    yield from _doctests(bindings)
    source, words = bindings.source, {rule.old[-1] for rule in bindings.moves.rules}
    for string in source.all(cst.SimpleString):
        parts = tuple((syntax.string_value(string) or "").split("."))
        if not words.isdisjoint(parts) and (
            rule := bindings.moves.rule_for(_looked_up(bindings, string, parts))
        ):
            message = f"{'.'.join(rule.old)} is now {'.'.join(rule.new)}. Change this string by hand."
            yield source.diagnostic(rule.id, source.start(string), "name-in-string", message)


def _exports(bindings: Bindings) -> Iterator[Outcome]:
    lookup, source, moves = bindings.lookup, bindings.source, bindings.moves
    for string in bindings.exports:
        name = syntax.string_value(string) or ""
        variable, own = (lookup.top, name), (*lookup.module, name)
        span, rule = syntax.string_span(source, string), moves.rule_for(own)
        if variable in bindings.renamed:
            rule = moves.rule_for(bindings.of(variable)[0].meaning) or rule
            assert rule
            edit = source.edit(span, bindings.renamed[variable])
            yield source.change(rule.id, span[0], [edit], [bindings.atomic_group(variable)])
        elif rule and rule.old == own and variable not in bindings.uses:
            if rule.new[:-1] == moves(lookup.module):
                yield source.change(rule.id, span[0], [source.edit(span, rule.new[-1])])
            else:
                message = f"This is now {'.'.join(rule.new)}. Import it here, or take it out of `__all__`."
                yield source.diagnostic(rule.id, span[0], "name-in-string", message)


def _starred(bindings: Bindings) -> Iterator[Outcome]:
    moves = bindings.moves
    for use in bindings.unbound:
        for origin in bindings.lookup.starred:
            rule = moves.rule_for(origin + use.parts)
            if rule and moves(origin + use.parts) != moves(origin) + use.parts:
                message = (
                    f"This may come from `from {'.'.join(origin)} import *`. Import it by name and run again."
                )
                yield bindings.source.diagnostic(rule.id, use.spans[0][0], "star-import", message)
                break


def _doctests(bindings: Bindings) -> Iterator[Outcome]:
    """The examples in a docstring are run, but have imports and scopes of their own."""
    source = bindings.source
    for string in source.all(cst.SimpleString) if ">>>" in source.text else ():
        for position, name in _example_names(source.text, source.span(string)):
            if rule := bindings.moves.rule_for(name):
                message = f"{'.'.join(rule.old)} is now {'.'.join(rule.new)}. Change this example by hand."
                yield source.diagnostic(rule.id, position, "name-in-string", message)
                break


def _example_names(text: str, span: Span) -> Iterator[tuple[int, Dotted]]:
    for line in _EXAMPLE_LINE.finditer(text, *span):
        origin = line["origin"].split(".") if line["origin"] else []
        for name in re.findall(r"(?<![\w.])\w[\w.]*", line["code"]):
            yield line.start("code"), (*origin, *name.split("."))


def _looked_up(bindings: Bindings, string: cst.SimpleString, parts: Dotted) -> Dotted:
    """The full name that a string stands for, if it is handed to something that looks names up."""
    source = bindings.source
    holder = source.parent(source.parent(string))
    if isinstance(holder, cst.SubscriptElement):
        subscript = cst.ensure_type(source.parent(holder), cst.Subscript)
        return parts if syntax.last_name(subscript.value) == "modules" else ()
    if not isinstance(holder, cst.Call):
        return ()
    function, first = syntax.last_name(holder.func), holder.args[0].value
    if function in _BY_FULL_NAME and first is string:
        return parts if parts[0] else bindings.lookup.package + parts[1:]
    owner = syntax.spelling(first)
    if function in _BY_ATTRIBUTE and owner and holder.args[1:] and holder.args[1].value is string:
        meanings = (i.full[:1] if i.plain else i.full for i in bindings.lookup.imports if i.local == owner[0])
        names = (meaning + owner[1:] for meaning in meanings)
        return next(
            (name + parts for name in names if bindings.moves(name + parts) != bindings.moves(name) + parts),
            (),
        )
    return ()
