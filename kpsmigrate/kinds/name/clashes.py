"""What already has a rule's new name, where the definition itself cannot see it."""

from collections.abc import Iterator, Sequence
from itertools import product

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.standard_library import is_cpp_header, standard_library
from kpsmigrate.cpp.headers.switches import is_system_switch
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.associated import takes_own_type
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.semantics.linkage import SYMBOLS, has_external_linkage
from kpsmigrate.cpp.syntax.names import FullName, common_depth, starts_with, written
from kpsmigrate.kinds.name.moves import RENAME_ONE, Moves, blocker
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.kinds.name.symbols import in_other_namespaces, in_other_units
from kpsmigrate.kinds.name.unresolved import is_open_call

_GNU_WORDS = ("asm", "i386", "linux", "typeof", "unix")  # keywords and macros of GCC's default dialects


def declaration_clashes(moves: Moves, rule: NameRule, renamed: Sequence[Declaration]) -> Iterator[Diagnostic]:
    code = moves.context.code
    if renamed[0].kind is Kind.NAMESPACE:
        yield from _merged_members(code, rule)
    else:
        yield from in_other_units(rule, renamed, rule.new)
        yield from in_other_namespaces(moves, rule, renamed)
        yield from _taken_calls(moves, rule, renamed)
    yield from _as_constructor(code, rule, renamed[0])
    for word in set(rule.new).difference(rule.old):
        for macro in code.macros.definitions(word):
            is_expanded = macro.parameters is None or renamed[0].kind in (Kind.FUNCTION, Kind.CLASS)
            if is_expanded and code.visibility.bit(macro.source.path) & _compiled_with(code, renamed):
                message = f"The macro there would replace the new name. {RENAME_ONE}"
                yield blocker(rule, macro.source, macro.directive.operand, "name-clash", message)
    place = renamed[0].variant.source, renamed[0].offset
    if rule.new[-1] in _GNU_WORDS or (rule.new[-1] == "restrict" and place[0].is_c(place[1])):
        yield blocker(
            rule, *place, "name-clash", "Compilers reserve that word. Choose another name than {new}."
        )
    if rule.new[-1] != rule.old[-1] and _is_standard_name(code, rule.new, renamed):
        yield blocker(
            rule, *place, "name-clash", "The standard library has a {new} too. Choose another name."
        )
    if (
        len(rule.old) == 1
        and rule.old[0] in standard_library().global_names
        and _is_included(code, rule.old, renamed)
    ):
        message = "The standard library has a {old} too, which some uses may mean. Rename it by hand."
        yield blocker(rule, *place, "ambiguous", message)


def rule_clashes(
    moves: Moves, rule: NameRule, renamed: Declaration, earlier: Sequence[NameRule]
) -> Iterator[Diagnostic]:
    """Each rule is checked against the code as it is, so two that bring in one word could miss each other."""
    for other in earlier:
        is_parallel = rule.keeps_scope and other.keeps_scope and rule.old[-1] == other.old[-1]
        if not is_parallel and _may_meet(moves.context.code, rule, other):
            message = f"{{new}} may clash with {written(other.new)}. Put their rules in separate files."
            yield blocker(rule, renamed.variant.source, renamed.offset, "name-clash", message)


def _may_meet(code: Codebase, one: NameRule, other: NameRule) -> bool:
    for name, rival in product(_introduced(one), _introduced(other)):
        if name[-1] != rival[-1] or not (
            starts_with(name[:-1], rival[:-1]) or starts_with(rival[:-1], name[:-1])
        ):
            continue
        if name != rival or not (_opens(code, one, name) and _opens(code, other, name)):
            return True
    if one.new != other.new:
        return False
    everything = code.visibility.everything
    openers = (code.index(rule.old[-1]).openers(rule.old[:-1], everything) for rule in (one, other))
    members = [
        {
            member
            for path in code.visibility.paths(files)
            for member in _members(code.source_file(path), rule.old)
        }
        for rule, files in zip((one, other), openers, strict=True)
    ]
    return not members[0].isdisjoint(members[1])


def _introduced(rule: NameRule) -> list[FullName]:
    return [rule.new[:depth] for depth in range(common_depth(rule.old, rule.new) + 1, len(rule.new) + 1)]


def _opens(code: Codebase, rule: NameRule, name: FullName) -> bool:
    """Whether a name that a rule brings in is a namespace, which many can share."""
    declared = code.index(rule.old[-1]).members(rule.old[:-1], code.visibility.everything)
    return name != rule.new or all(each.kind is Kind.NAMESPACE for each in declared)


def macro_clashes(code: Codebase, rule: NameRule, renamed: Sequence[Macro]) -> Iterator[Diagnostic]:
    """A macro would replace every word that is spelled as its new name."""
    word, visibility = rule.new[0], code.visibility
    files = 0
    for macro in renamed:
        files |= visibility.compiled_with(macro.source.path)
    needs_call = all(macro.parameters is not None for macro in renamed)
    for source in map(code.source_file, code.files_holding(word, list(visibility.paths(files)))):
        first = min((m.body_start for m in renamed if m.source is source), default=0)
        for offset in (at for at in source.offsets_of(word) if at > first):
            directive = source.directive_at(offset)
            if directive and directive.keyword.startswith(("if", "elif")) and not source.comment_at(offset):
                message = f"The macro would decide the test of `{{new}}` there. {RENAME_ONE}"
                yield blocker(rule, source, offset, "name-clash", message)
            for variant in source.variants_at(offset)[:1]:
                is_parameter = variant.macro and variant.macro.has_parameter(word)
                is_called = variant.next_token(offset - variant.base + len(word))[0] == "("
                if not is_parameter and (is_called or not needs_call):
                    message = f"The macro would replace the `{{new}}` there. {RENAME_ONE}"
                    yield blocker(rule, source, offset, "name-clash", message)
    place = renamed[0].source, renamed[0].directive.operand
    is_standard = word in standard_library().words or is_system_switch(word)
    if is_standard and visibility.outside_headers(visibility.paths(files), None):
        message = "The standard headers use the word {new}, so no macro can have it. Choose another name."
        yield blocker(rule, *place, "name-clash", message)
    if is_system_switch(rule.old[0]):
        yield blocker(
            rule, *place, "implicit-use", "The system's headers test {old}, so it has to keep its name."
        )


def _as_constructor(code: Codebase, rule: NameRule, renamed: Declaration) -> Iterator[Diagnostic]:
    """No member can have the name of its class."""
    word = rule.new[-1]
    members = (
        code.index(word).members(rule.old, code.visibility.everything) if renamed.kind is Kind.CLASS else []
    )
    for each in (*members, *([renamed] if renamed.of_class and rule.new[-2:] == (word, word) else [])):
        message = "A class and its member would have the same name. Choose another."
        yield blocker(rule, each.variant.source, each.offset, "name-clash", message)


def _compiled_with(code: Codebase, declarations: Sequence[Declaration]) -> FileSet:
    files = 0
    for path in {declaration.variant.source.path for declaration in declarations}:
        files |= code.visibility.compiled_with(path)
    return files


def _taken_calls(moves: Moves, rule: NameRule, renamed: Sequence[Declaration]) -> Iterator[Diagnostic]:
    """The types of their arguments could lead other calls to a function that takes their word."""
    code, word, scope = moves.context.code, rule.new[-1], rule.new[:-1]
    free = (each for each in renamed if each.kind is Kind.FUNCTION and not each.of_class)
    if not scope or not any(takes_own_type(each.variant, each.position, scope) for each in free):
        return
    message = f"The types of its arguments may lead that call to {{new}}. {RENAME_ONE}"
    paths = list(code.visibility.paths(_compiled_with(code, renamed)))
    for source in map(code.source_file, code.files_holding(word, paths)):
        for offset in source.offsets_of(word):
            for variant in source.variants_at(offset)[:1]:
                position = offset - variant.base
                if variant.code.startswith(word, position) and is_open_call(
                    Site(moves, variant, position, word)
                ):
                    yield blocker(rule, source, offset, "name-clash", message)


def _merged_members(code: Codebase, rule: NameRule) -> Iterator[Diagnostic]:
    """Each block that moves has been compared with the headers. This leaves the other units."""
    everything = code.visibility.everything
    units = code.index(rule.new[-1]).openers(rule.new[:-1], everything & ~code.visibility.headers)
    names = {
        name for path in code.visibility.paths(units) for name in _members(code.source_file(path), rule.new)
    }
    for *inner, word in sorted(names):
        if renamed := code.index(word).members((*rule.old, *inner), everything):
            yield from in_other_units(rule, renamed, (*rule.new, *inner, word))


def _members(source: SourceFile, namespace: FullName) -> Iterator[FullName]:
    """From the namespace on."""
    for variant in source.variants:
        for block in declarations_of(variant, namespace[-1]).all:
            if block.body and block.scope == namespace[:-1]:
                for member in namespace_members(variant, block.body):
                    if member.kind is not Kind.NAMESPACE:
                        yield (*(member.scope or ())[len(namespace) :], member.name)


def _is_standard_name(code: Codebase, name: FullName, renamed: Sequence[Declaration]) -> bool:
    library, word = standard_library(), name[-1]
    if word in library.global_names and (len(name) == 1 or word in library.macros):
        is_symbol = len(name) == 1 and any(d.kind in SYMBOLS and has_external_linkage(d) for d in renamed)
        return is_symbol or _is_included(code, name, renamed)
    if len(name) > 1 or not library.lists(word):
        return False
    # A global is as near as the members of `std` that a using-directive brings in.
    directives = code.index(DIRECTIVES).everywhere(_compiled_with(code, renamed))
    return any(each.target and each.target.words == ("std",) for each in directives)


def _is_included(code: Codebase, name: FullName, renamed: Sequence[Declaration]) -> bool:
    """Whether a header that may declare a name of the C library is read beside some declarations."""
    included = code.visibility.outside_headers(code.visibility.paths(_compiled_with(code, renamed)), None)
    headers = standard_library().global_names[name[-1]]
    return not included.isdisjoint(headers) or any(map(is_cpp_header, included))
