"""A rule whose `from` is a macro, which knows no scope."""

import re
from collections.abc import Iterator

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Need, Outcome
from kpsmigrate.cpp.preprocess.directives import ALTERNATIVES, OPENERS, Directive
from kpsmigrate.cpp.preprocess.lexer import lex_directive
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.linkage import is_out_of_reach, is_own_unit
from kpsmigrate.cpp.syntax.names import Spelling, written
from kpsmigrate.cpp.types.circularity import is_circular
from kpsmigrate.kinds.base import outside_paths
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.name.moves import SELF_REFERENCE, change, diagnostic
from kpsmigrate.kinds.name.rule import NameRule

_EXPANDING = (*OPENERS, *ALTERNATIVES, "undef", "include", "line")
_SAVED_MACRO = re.compile(r'(?:push|pop)_macro\s*\(\s*"')


def is_macro_use(rule: NameRule, variant: Variant, position: int) -> bool:
    return len(rule.old) == 1 and is_replaced(variant, position, rule.old[0])


def is_replaced(variant: Variant, position: int, word: str) -> bool:
    """Whether a word may be the use of a macro."""
    if variant.macro and variant.macro.has_parameter(word):
        return False
    macros = variant.source.codebase.macros.active(word, variant.source, variant.base + position)
    # A function-like macro is also passed by name to another one, which calls it.
    is_called = variant.next_token(position + len(word))[0] in ("(", ",", ")", "", "##")
    return any(is_called or macro.parameters is None for macro in macros)


def rename_use(rule: NameRule, variant: Variant, position: int) -> Outcome:
    offset = variant.base + position
    if "##" in (variant.previous_token(position)[0], variant.next_token(position + len(rule.old[0]))[0]):
        message = "It is an operand of ##. Write {new} by hand if it is meant."
        return diagnostic(rule, variant.source, offset, "token-paste", message)
    if variant.macro and any(map(variant.macro.has_parameter, rule.new)):
        message = "A parameter of this macro has a word of {new}. Rename it first."
        return diagnostic(rule, variant.source, offset, "name-clash", message)
    macros = variant.source.codebase.macros.active(rule.old[0], variant.source, offset)
    is_in_sight = bool(macros) and all(is_shim_macro(rule, macro) for macro in macros)
    if not is_in_sight and is_circular(variant, position, Spelling(rule.new, True)):
        return diagnostic(rule, variant.source, offset, "self-reference", SELF_REFERENCE)
    needs = () if is_in_sight else (Need(rule.new, True, (rule.old,), is_assumed=not macros),)
    return _renamed(rule, variant.source, offset)._replace(needs=needs)


def unchanged_definitions(
    context: Context, rule: NameRule, variant: Variant, position: int
) -> Iterator[Diagnostic]:
    """A definition outside PATH takes its uses along. One that the rule leaves out lives on."""
    for macro in context.code.macros.active(rule.old[0], variant.source, variant.base + position):
        path = macro.source.path
        is_outside = path in context.tree and path not in context.selected and rule.applies_to(path)
        if is_outside and not is_shim_macro(rule, macro):
            yield outside_paths(rule.id, path, macro.directive.operand)._replace(ends=Ending.IN_ROOT)


def rename_in_directive(
    rule: NameRule, source: SourceFile, directive: Directive, offset: int
) -> Outcome | None:
    """For a word outside comments and macro bodies."""
    word = rule.old[0]
    own = source.macros_named(word)
    if directive.keyword == "define" and offset == directive.operand:
        return _follow_definition(rule, next(macro for macro in own if macro.directive == directive))
    if directive.keyword == "pragma" and _SAVED_MACRO.fullmatch(source.text, directive.operand, offset):
        return _renamed(rule, source, offset)
    code = lex_directive(source.text[directive.operand : directive.end]).code
    in_header_name = directive.keyword == "include" and offset > directive.operand
    if directive.keyword not in _EXPANDING or offset < directive.operand or in_header_name:
        return None
    if code[offset - directive.operand] == " " or (own and _stays(rule, own[0])):
        return None  # as in the `#ifndef` around a definition that stays
    is_no_macro = rule.new[0] not in source.codebase.macros and source.codebase.declares(rule.new)
    if len(rule.new) > 1 or is_no_macro:
        message = "The preprocessor tests {old} here, and cannot test {new}. Edit it by hand."
        return diagnostic(rule, source, offset, "definition", message)
    return _renamed(rule, source, offset)


def is_shim_macro(rule: NameRule, macro: Macro) -> bool:
    """`#define OLD NEW`, or `#define OLD(a, b) NEW(a, b)`."""
    body = "".join(macro.body.code.split()).removeprefix("::")
    arguments = "" if macro.parameters is None else f"({','.join(macro.parameters)})"
    return body in (written(rule.new), written(rule.new) + arguments)


def _stays(rule: NameRule, macro: Macro) -> bool:
    return len(rule.new) > 1 or is_shim_macro(rule, macro) or rule.new[0] in macro.source.codebase.macros


def _follow_definition(rule: NameRule, macro: Macro) -> Outcome | None:
    source, outcome = macro.source, _of_definition(rule, macro)
    others = (other for other in source.codebase.macros.definitions(macro.name) if other.source is not source)
    is_private = is_out_of_reach(source, macro.body_start) and all(
        is_own_unit(other.source) for other in others
    )
    return outcome and outcome._replace(ends=Ending.IN_FILE if is_private else Ending.IN_ROOT)


def _of_definition(rule: NameRule, macro: Macro) -> Outcome | None:
    source, offset = macro.source, macro.directive.operand
    if not _stays(rule, macro):
        return _renamed(rule, source, offset)
    if is_shim_macro(rule, macro):
        return None
    if len(rule.new) > 1:
        return diagnostic(
            rule, source, offset, "definition", "A macro cannot be named {new}. Replace it by hand."
        )
    message = "{new} is defined already. Merge this definition of {old} into it, or remove it, by hand."
    return diagnostic(rule, source, offset, "name-clash", message)


def _renamed(rule: NameRule, source: SourceFile, offset: int) -> Change:
    text = f"::{written(rule.new)}" if rule.rooted else written(rule.new)
    return change(rule, source, replace(offset, offset + len(rule.old[0]), text))
