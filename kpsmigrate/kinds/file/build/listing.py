"""Keeping the build files' entries and globs in step with the moves."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.core.text import cite
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.kinds.file.build.build import Build
from kpsmigrate.kinds.file.build.entries import Entry, Glob, Role, Script
from kpsmigrate.kinds.file.build.globs import GlobReach, beside, keeps_match, listing, reach_of
from kpsmigrate.kinds.file.build.stem_lists import stem_entries
from kpsmigrate.kinds.file.paths import folder_of, is_inside, joined, name_of, stem_of
from kpsmigrate.kinds.file.rule import FileRule
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.workspace.tree import is_header
from kpsmigrate.workspace.words import WordFinder

_GLOB_WORDS = (
    "*",
    "find ",
    "GLOB",
    "glob",
    "Glob",
    "wildcard",
    "aux_source_directory",
    "AUX_SOURCE_DIRECTORY",
)
_LIKE_A_GLOB = re.compile(r"\*.*\.\w+\Z")
_ADVICE = "If it does not, add a skip comment. Else pass --partial, and edit it by hand."


class BuildSites:
    def __init__(self, build: Build, code: Codebase) -> None:
        self._build, self._moves, self._code = build, build.moves, code
        self._units = [
            path for path in build.moves.targets if code.tree.is_source(path) and not is_header(path)
        ]
        self._builders: dict[str, set[Script]] = defaultdict(set)  # the lists that name each file
        self._suspects: dict[str, Entry] = {}  # globs that may take a file
        self._globbed: set[str] = set()
        self.notes: list[str] = []

    def outcomes(self) -> Iterator[Outcome]:
        for script in map(self._build.script, self._concerned_files()):
            yield from self._unread(script) if script.error else ()
            for entry in filter(self._build.is_concerned, script.entries):
                yield from self._follow(entry)
            yield from self._globs(script) if self._moves.targets else ()
        for unit in self._units:
            rule = self._moves.rules[unit]
            yield from () if self._builders[unit] else self._unlisted(unit)
            for entry in stem_entries(self._build, unit, self._builders[unit]):
                message = f"This may stand for {unit}, without its suffix. {_ADVICE}"
                yield _finding(rule, entry.script, entry.start, message)
            for script in sorted(self._builders[unit], key=lambda script: script.path):
                for offset, problem in script.obstacles(unit, self._moves.targets[unit]):
                    yield _finding(rule, script, offset, f"{problem}. Pass --partial, and edit it by hand.")
        yield from self._named_after_stems()

    def _named_after_stems(self) -> Iterator[Diagnostic]:
        moves = self._moves
        for old, new in moves.targets.items():
            is_built = old in self._suspects or self._builders.get(old)
            if is_built and stem_of(old) != stem_of(new):
                from kpsmigrate.kinds.file.build.cmake_stems import stem_uses  # only CMake needs its parser

                uses = stem_uses(self._build, old, old in self._globbed or old in self._suspects)
                for script, offset, problem in dict.fromkeys(uses):
                    yield _finding(moves.rules[old], script, offset, f"{problem}. {_ADVICE}")

    def _concerned_files(self) -> list[str]:
        moves = self._moves
        rules = (*moves.folder_rules, *moves.idle_rules)
        names = {as_spelled(name_of(path.rstrip("/"))) for path in (*moves.targets, *(r.old for r in rules))}
        mentioning = moves.tree.gather(WordFinder(names).query, self._build.files)
        reads_all = self._build.may_compose or self._build.moves_folders
        words = WordFinder([""] if reads_all else _GLOB_WORDS)
        lists = moves.tree.gather(words.query, self._build.lists if moves.targets else [])
        return [
            path
            for path in self._build.files
            if (path in mentioning or path in lists) and 0 not in moves.tree.read(path)
        ]

    def _unread(self, script: Script) -> Iterator[Diagnostic]:
        for old, rule in self._moves.rules.items():
            offset = 0 if old == script.path else script.text.find(as_spelled(name_of(old)))
            if offset >= 0:
                message = f"This file may name {old}, and cannot be read: {script.error}. Correct it."
                yield _finding(rule, script, offset, message)

    def _follow(self, entry: Entry) -> Iterator[Outcome]:
        script = entry.script
        tail, targets, rule, doubt = self._build.resolution(entry)
        for target in targets if script.is_list else ():
            self._builders[target].add(script)
            yield from self._abandoned(entry, target)
            yield from self._emptied(entry, target)
        if rule is None:
            return
        edit = script.spell(entry, tail) if tail != entry.tail else None
        if doubt:
            yield _finding(rule, script, entry.start, f"{doubt}. {_ADVICE}", edit)
        elif entry in script.copied and name_of(tail) != name_of(entry.tail):
            message = "The copy would get the new name too. Pass --partial, and edit what names the copy."
            yield _finding(rule, script, entry.start, message, edit)
        elif edit:
            yield Change(rule.id, script.path, edit.start, (edit,))
        else:
            message = f"{tail} cannot be written here. Pass --partial, and list it where it belongs now."
            yield _finding(rule, script, entry.start, message)

    def _abandoned(self, entry: Entry, folder: str) -> Iterator[Diagnostic]:
        """A folder that the build enters must keep its build file."""
        moves, script = self._moves, entry.script
        for name in script.list_names if entry.role is Role.SUBFOLDER else ():
            path = joined(folder, name)
            if moves.file_after(path) != joined(moves.folder_after(folder), name) and path in moves.rules:
                message = f"This needs {path}, which leaves its folder. Move the whole folder."
                yield _finding(moves.rules[path], script, entry.start, message)

    def _emptied(self, entry: Entry, folder: str) -> Iterator[Diagnostic]:
        """A folder in a variable may only be the start of other paths, which follow by themselves."""
        moves, script = self._moves, entry.script
        rule = None if moves.folder_rule(folder) else moves.emptied.get(folder)
        if rule and not entry.glob and entry.role in script.needed_folders:
            is_part = entry.role is Role.FOLDER and any(entry in each for each in script.definitions.values())
            if not is_part:
                message = (
                    f"This needs the folder {folder}, which the move empties. Remove or change it first."
                )
                yield _finding(rule, script, entry.start, message)

    def _globs(self, script: Script) -> Iterator[Outcome]:
        groups = defaultdict(list)
        for entry in script.entries:
            if entry.glob:
                groups[entry.glob.group].append(reach_of(entry, self._build))
            elif self._units and script.is_list and _LIKE_A_GLOB.search(entry.tail):
                # It may be handed to a glob.
                reach = reach_of(entry.with_glob(Glob("", 0, 0, (0, 0), "")), self._build)
                self._suspects |= dict.fromkeys((*reach.possible, *reach.before.keys() - reach.after), entry)
        for reaches in groups.values():
            before = {old for reach in reaches for old in reach.before}
            self._globbed |= before
            settled = {old for reach in reaches for old in reach.after}
            for reach in reaches:
                for old in reach.before:
                    self._builders[old].add(script)
                self._suspects |= dict.fromkeys(reach.possible, reach.entry)
                yield from self._joining(reach, sorted(reach.after - before))
                yield from self._unmatched(reach)
                yield from self._leaving(reach, [old for old in reach.before if old not in settled])
                settled.update(reach.before)

    def _leaving(self, reach: GlobReach, paths: list[str]) -> Iterator[Outcome]:
        entry, moves = reach.entry, self._moves
        texts = {old: listing(reach, old, moves.targets[old]) for old in paths}
        for old in (old for old, text in texts.items() if text is None):
            problem = f"{old} leaves this glob, and cannot be listed beside it."
            if old in self._units:
                message = f"{problem} Pass --partial, and list it where it belongs now."
                yield _finding(moves.rules[old], entry.script, entry.start, message)
            else:
                self.notes.append(f"{self._cited(entry)}: {problem}")
        if entry.glob and (listed := {old: text for old, text in texts.items() if text}):
            edits = beside(entry.glob, list(listed.values()))
            yield Change(moves.rules[next(iter(listed))].id, entry.script.path, entry.start, edits)

    def _unmatched(self, reach: GlobReach) -> Iterator[Diagnostic]:
        entry = reach.entry
        if entry.glob and entry.glob.must_match and reach.before and not keeps_match(reach, self._build):
            message = "This pattern would fit no file. Pass --partial, and edit it by hand."
            yield _finding(self._moves.rules[next(iter(reach.before))], entry.script, entry.start, message)

    def _joining(self, reach: GlobReach, paths: list[str]) -> Iterator[Diagnostic]:
        entry, code = reach.entry, self._code
        for old in filter(self._units.__contains__, paths):
            joins = f"{self._moves.targets[old]} would join this glob"
            if code.declares(("main",), code.visibility.bit(old)):
                message = f"{joins}, and it defines main. Choose another place, or add a skip comment."
                yield _finding(self._moves.rules[old], entry.script, entry.start, message)
            else:
                self.notes.append(f"{self._cited(entry)}: {joins}. Check that its target should have it.")

    def _unlisted(self, unit: str) -> Iterator[Diagnostic]:
        """No entry leads to a unit, so the build may make its path from a target's name."""
        moves, stem = self._moves, as_spelled(stem_of(unit))
        rule, tree = moves.rules[unit], moves.tree
        if entry := self._suspects.get(unit):
            if not moves.folder_rule(folder_of(unit)):
                yield _finding(rule, entry.script, entry.start, f"This glob may take {unit}. {_ADVICE}")
            return
        word = re.compile(rf"(?:.*/)?{re.escape(stem_of(unit))}")
        for path in tree.gather(WordFinder([stem]).naming, self._build.lists):
            script = self._build.script(path)
            is_alike = moves.rules.get(path) is rule and name_of(unit) == name_of(moves.targets[unit])
            for entry in script.entries if is_inside(unit, script.folder) and not is_alike else ():
                if word.fullmatch(entry.tail) and entry.role is Role.PATH:
                    message = f"No entry names {unit}, and this word may stand for it. {_ADVICE}"
                    yield _finding(rule, script, entry.start, message)
                    return

    def _cited(self, entry: Entry) -> str:
        return cite(entry.script.path, self._moves.tree.read(entry.script.path), entry.start)


def _finding(
    rule: FileRule, script: Script, offset: int, message: str, fix: Edit | None = None
) -> Diagnostic:
    return Diagnostic(rule.id, script.path, offset, "build-entry", message, fix=(fix,) if fix else ())
