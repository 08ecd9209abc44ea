"""Where bare words may come to find the members of a namespace that moves, or find them at another depth."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from sys import maxsize
from typing import NamedTuple

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration
from kpsmigrate.cpp.semantics.declaring import MAY_HAVE_DIRECTIVE, declarations_of
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.semantics.rosters import roster_of, roster_of_headers
from kpsmigrate.cpp.syntax.names import FullName, starts_with
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.workspace.tree import is_header
from kpsmigrate.workspace.words import WordFinder


class View(NamedTuple):
    """A part of a file that will see the members of a namespace."""

    namespace: FullName
    start: int
    end: int
    is_new: bool = True  # false where it sees them already


def views_of_members(code: Codebase, rule: NameRule) -> dict[str, list[View]]:
    """By file: the code that is in `to` already, or under a using-directive."""
    views: dict[str, list[View]] = defaultdict(list)
    for path in code.files_holding(rule.new[-1]):
        views[path] += code.visit(path, partial(_blocks_of, rule))
    if rule.keeps_scope and not any(views.values()):
        return {}
    for source in map(code.source_file, code.tree.gather(MAY_HAVE_DIRECTIVE, code.files)):
        for directive, view in _directives_into(rule, source):
            is_shared = is_header(source.path) and not _is_in_function(directive)
            files = code.visibility.compiled_with(source.path) if is_shared else 0
            for path in {source.path, *code.visibility.paths(files)}:
                views[path].append(view)
    return {path: list(dict.fromkeys(own)) for path, own in views.items() if own}


def members_in_view(views: list[View], source: SourceFile) -> list[tuple[int, str]]:
    """Where a file has their words. Some units declare members of their own."""
    code, found = source.codebase, list[tuple[int, str]]()
    for namespace, start, end, is_new in views:
        rosters = [
            roster_of_headers(code, namespace),
            *(roster_of(each, namespace) for each in source.variants),
        ]
        members = (word for word in word_set(source.text[start:end]) if any(r.members(word) for r in rosters))
        finder = WordFinder(word for word in members if is_new or _has_namesake(code, word))
        places = finder.whole_words(source.text.encode("latin-1"))
        found += ((offset, word) for offset, word in places if start <= offset < end)
    return found


def _has_namesake(code: Codebase, word: str) -> bool:
    """A member that shares its word with nothing in another namespace cannot trade places."""
    declared = code.index(word).everywhere(code.visibility.everything)
    scopes = {each.scope for each in declared if not each.is_local}
    return len(scopes) > 1 or standard_library().lists(word)


def _is_in_function(directive: Declaration) -> bool:
    return directive.is_local and not directive.variant.macro


def _blocks_of(rule: NameRule, source: SourceFile) -> list[View]:
    """Those of `to`, and of the namespaces in it, which the namespaces in `from` may join."""
    views: list[View] = []
    for variant in source.variants:
        for found in declarations_of(variant, rule.new[-1]).all:
            if (body := found.body) and found.scope == rule.new[:-1]:
                inner = {each.scope or () for each in namespace_members(variant, body)}
                scopes = {rule.old, *((*rule.old, *scope[len(rule.new) :]) for scope in inner)}
                views += (View(scope, 0, maxsize) for scope in sorted(scopes))
    return views


def _directives_into(rule: NameRule, source: SourceFile) -> Iterator[tuple[Declaration, View]]:
    """Those that bring in members of `from` now or after the pass, each with its reach."""
    for variant in (*source.variants, *(macro.body for macro in source.macros_holding("using"))):
        for directive in declarations_of(variant, DIRECTIVES).all:
            span = (directive.start, directive.end) if _is_in_function(directive) else (0, maxsize)
            for name in _nominated(directive):
                if starts_with(name, rule.old):
                    yield directive, View(name, *span, is_new=False)
                elif starts_with(name, rule.new):
                    yield directive, View((*rule.old, *name[len(rule.new) :]), *span)


def _nominated(directive: Declaration) -> list[FullName]:
    """Also through the using-directives of the namespace that it names."""
    code, directives, names = directive.variant.source.codebase, [directive], []
    for each in directives:
        for name in (target.alias_chain[-1] for target in code.lookup.targets(each) if target.alias_chain):
            if name not in names:
                names.append(name)
                directives += code.declarations_in_root((*name, DIRECTIVES), directive.variant.source)
    return names
