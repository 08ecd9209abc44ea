"""Headers that an `#include` names through a macro, which a source or a build file defines."""

import re
from collections.abc import Iterator
from functools import cached_property

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Diagnostic, Outcome
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.header_mentions import header_macros
from kpsmigrate.editing.headers import Header
from kpsmigrate.kinds.file.following import Follower, Verdict
from kpsmigrate.kinds.file.moves import Moves
from kpsmigrate.kinds.file.paths import name_of
from kpsmigrate.kinds.include.computed import ComputedIncludes
from kpsmigrate.kinds.include.moves import as_spelled

# As in `-DH='"a.h"'`, `H=<a.h>` and a template's `#define H "a.h"`, with any quoting around the value.
_DEFINITION = re.compile(
    r"""(?:define[ \t]+(?P<defined>\w+)[ \t]+|(?:[-/]D|(?<![\w-]))(?P<flag>\w+)=)(?P<opening>[\\'"<]*+)"""
    r"""(?:(?P<header>[\w./+-]+\.\w+)|(?:\$[({]|@)(?P<variable>\w+)[)}@])(?![\w./+$@-])"""
)
_BY_HAND = "Pass --partial, and edit it by hand."


class MacroSites:
    def __init__(self, moves: Moves, code: Codebase, follower: Follower) -> None:
        self._moves, self._code, self._follower = moves, code, follower
        self._rules = {as_spelled(name_of(old)): rule for old, rule in moves.rules.items()}
        # Their headers may be found beside the file that moves.
        self.words = ComputedIncludes(code, list(filter(code.tree.is_source, moves.targets))).macros

    @cached_property
    def _computed(self) -> ComputedIncludes:
        return ComputedIncludes(self._code)

    def in_source(self, source: SourceFile, names: set[str]) -> Iterator[Outcome]:
        for macro, header in header_macros(source):
            is_concerned = macro.name in self.words or name_of(header.name) in names
            if is_concerned and (verdict := self._verdict(macro.name, header)):
                start = source.text.index(str(header), macro.body_start)
                edit = verdict.header and replace(start, start + len(str(header)), str(verdict.header))
                yield verdict.outcome(source.path, start, edit)

    def in_build_file(self, path: str, text: str, names: set[str]) -> Iterator[Outcome]:
        for match in _DEFINITION.finditer(text):
            macro, name = match["defined"] or match["flag"], match["header"]
            if not name:
                yield from self._through_variable(path, match, macro)
                continue
            header = Header(name, "<" not in match["opening"])
            is_concerned = macro in self.words or name_of(name) in names
            if is_concerned and (verdict := self._verdict(macro, header)):
                new = verdict.header
                if new and not verdict.code and (new.quoted != header.quoted or not match["opening"]):
                    message = f"An #include takes this through {macro}, and may need {new}. {_BY_HAND}"
                    verdict = verdict._replace(code="include-computed", message=message)
                yield verdict.outcome(
                    path, match.start("header"), new and replace(*match.span("header"), new.name)
                )

    def is_header_at(self, path: str, offset: int) -> bool:
        """Such a path starts at an include folder, and not where the build file's other paths do."""
        text = self._code.tree.read(path).decode("latin-1")
        return any(
            match.start("header") == offset and self._computed.through(match["defined"] or match["flag"])
            for match in _DEFINITION.finditer(text, text.rfind("\n", 0, offset) + 1, offset + 500)
        )

    def _through_variable(self, path: str, match: re.Match[str], macro: str) -> Iterator[Diagnostic]:
        """As in `set(CONFIG a.h)` and `-DH="${CONFIG}"`."""
        setting = re.compile(rf"(?<![\w{{]){match['variable']}\b[\s:?=\"']+(?:[\w.+-]+/)*+([\w.+-]+)")
        for name in setting.findall(match.string):
            if (rule := self._rules.get(name)) and self._computed.through(macro):
                message = f"An #include may take {name} through {macro}. {_BY_HAND}"
                yield Diagnostic(rule.id, path, match.start("variable"), "include-computed", message)

    def _verdict(self, macro: str, header: Header) -> Verdict | None:
        """A name is looked up from the file that expands the macro, so all of those must agree."""
        verdicts = [self._follower.follow(user, header) for user in self._computed.through(macro)]
        verdict = next(filter(None, verdicts), None)
        if verdict and len({each and each.header for each in verdicts}) > 1:
            message = f"The files that include {macro} need different paths. Edit it by hand."
            return Verdict(verdict.rule, None, "include-computed", message)
        return verdict
