"""Deleting old headers that only forward and that nothing needs any more."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kpsmigrate.cpp.codebase import Codebase, lone_source
from kpsmigrate.cpp.headers.exports import export_of, statements_of
from kpsmigrate.cpp.preprocess.directives import ALTERNATIVES, OPENERS, macro_name, operand_of
from kpsmigrate.cpp.preprocess.lexer import WORD, word_set
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import REDIRECTIONS, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at
from kpsmigrate.editing.header_mentions import (
    INCLUDE_IN_STRING,
    build_files,
    header_macros,
    header_tests,
    names_file,
)
from kpsmigrate.editing.headers import Header
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.include.computed import ComputedIncludes
from kpsmigrate.kinds.include.moves import Moves, as_spelled, on_disk
from kpsmigrate.kinds.include.rule import IncludeRule
from kpsmigrate.workspace.prefetching import Prefetch
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.workspace.words import WordFinder


class OldHeaders:
    """Those that rules with `retire` cover, and that only forward."""

    def __init__(self, rules: Sequence[IncludeRule], code: Codebase) -> None:
        self.rules = dict(_covered_headers(rules, code))
        forwarded = ((path, forwarded_names(code.source_file(path))) for path in self.rules)
        self.aliases = {path: names for path, names in forwarded if names is not None}
        self._code = code

    @property
    def search(self) -> Prefetch:
        """For the files that hold the name of such a header, or of one of its aliases."""
        words = [*map(_file_name, self.aliases), *(n[-1] for names in self.aliases.values() for n in names)]
        return Prefetch(WordFinder(words).query, [*self._code.files, *build_files(self._code.tree)])


def retired_headers(rules: Sequence[IncludeRule], migrated: Context) -> list[Deletion]:
    old = OldHeaders(rules, migrated.code)
    doomed = {path: names for path, names in old.aliases.items() if path in migrated.selected}
    if not doomed:
        return []
    holders, search = defaultdict(list), old.search
    for path, words in migrated.tree.gather(search.query, search.paths).items():
        for word in words:
            holders[word].append(path)
    users = {header: _users(migrated.code, header, holders[_file_name(header)]) for header in doomed}
    computed = ComputedIncludes(migrated.code)
    users = {header: paths | computed.users(header) for header, paths in users.items()}
    while doomed:
        # A header that stays may need others in its turn.
        needed = {path for path in doomed if users[path] - doomed.keys()} or _with_used_aliases(
            migrated.tree, doomed, holders
        )
        if not needed:
            break
        doomed = {path: names for path, names in doomed.items() if path not in needed}
    return [Deletion(old.rules[path].id, path) for path in doomed]


def _covered_headers(rules: Sequence[IncludeRule], code: Codebase) -> Iterator[tuple[str, IncludeRule]]:
    moves = Moves(rules, code)
    olds = [re.escape(on_disk(rule.old)) for rule in rules if rule.retire]
    for path in filter(re.compile("|".join(olds)).search, code.tree.headers if olds else ()):
        rule, _ = next(moves.rules_for_file(path, path), (None, ""))
        if rule and rule.retire:
            yield path, rule


def _file_name(path: str) -> str:
    return as_spelled(posixpath.basename(path))


def forwarded_names(header: SourceFile) -> list[FullName] | None:
    """The aliases that a header declares. None if it does more than forward."""
    if header.path in header.codebase.tree.disk.errors or not _has_only_forwarding_directives(header):
        return None
    header = lone_source(header.text.encode("latin-1"))  # the root's macros are not needed, and cost a search
    if not header.variants or not all(variant.balanced for variant in header.variants):
        return None
    names: list[FullName] = []
    for statement in statements_of(header):
        export = export_of(statement)
        is_alias = statement.node and not statement.body and "(" not in export.text.partition("=")[0]
        if not is_alias or len(export.declarations) != 1 or export.declarations[0].kind not in REDIRECTIONS:
            return None
        names.append((*export.scope, export.declarations[0].name))
    return None if "static_assert" in header.code or "concept" in word_set(header.code) else names


def _has_only_forwarding_directives(header: SourceFile) -> bool:
    guard = header.guard and operand_of(header.text, header.guard)
    return all(
        directive.keyword in ("include", "endif", *OPENERS, *ALTERNATIVES)
        or (directive.keyword == "pragma" and operand_of(header.text, directive) == "once")
        or (
            directive.keyword == "define"
            and macro_name(header.text, directive) in re.findall(WORD, guard or "")
        )
        for directive in header.directives
    )


def _users(code: Codebase, header: str, holders: list[str]) -> set[str]:
    """The sources that include a header, and the build files that name it."""
    tree = code.tree
    return {
        path
        for path in holders
        if (
            _includes(code.source_file(path), header)
            if tree.is_source(path) or path.endswith(".def")
            else names_file(tree, path, header)
        )
    }


def _includes(source: SourceFile, file: str) -> bool:
    """An include that cannot be resolved counts if it could mean the file."""
    headers = [Header(line.name, line.quoted) for line in source.includes]
    headers += (header for _, header in (*header_tests(source), *header_macros(source)))
    headers += (
        Header(line[1], True)
        for line in INCLUDE_IN_STRING.finditer(source.text)
        if not source.comment_at(line.start()) and not source.directive_at(line.start())
    )
    name = _file_name(file)
    for header in (header.with_slashes() for header in headers if header.name.endswith(name)):
        found = source.codebase.includes.resolve(source.path, *header)
        if found == file or (found is None and f"/{file}".endswith(f"/{header.name.rpartition('../')[2]}")):
            return True
    return False


def _with_used_aliases(
    tree: SourceTree, doomed: dict[str, list[FullName]], holders: dict[str, list[str]]
) -> set[str]:
    """The headers with an alias that some code would miss if they all went."""
    aliases = {name for names in doomed.values() for name in names}
    rest = Codebase(tree.with_contents(dict.fromkeys(doomed)), aliases)
    staying = {
        word: [p for p in holders[word] if p not in doomed and tree.is_source(p)] for *_, word in aliases
    }
    missed = {name for name in aliases if _is_missed(rest, name, staying[name[-1]])}
    return {path for path, names in doomed.items() if missed.intersection(names)}


def _is_missed(code: Codebase, alias: FullName, holders: list[str]) -> bool:
    word = alias[-1]
    for source in map(code.source_file, holders):
        for offset in source.offsets_of(word):
            for variant in source.variants_at(offset):
                name = name_ending_at(variant, offset - variant.base, word)
                declared = declarations_of(variant, word).by_position.get(offset - variant.base)
                if (
                    name.before == "."  # after `->`, it may be a return type
                    or name.is_dependent
                    or (declared and declared.kind is not Kind.USING)
                ):
                    continue
                is_scope = variant.next_token(name.end)[0] == "::"
                bindings = code.lookup.resolve(variant, offset - variant.base, name.spelling, is_scope)
                if any(alias in binding.alias_chain and binding.declaration is None for binding in bindings):
                    return True
    return False
