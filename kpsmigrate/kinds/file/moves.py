"""Which files the rules of one pass move, and where each path is afterwards."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.kinds.file.paths import folder_of, folders_around, joined, name_of
from kpsmigrate.kinds.file.rule import FileRule
from kpsmigrate.workspace.listing import ignored_among
from kpsmigrate.workspace.tree import SourceTree


class Layout:
    """The paths of a tree, before or after the moves."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = frozenset(files)

    @cached_property
    def folders(self) -> set[str]:
        direct = set(map(folder_of, self.files))
        return direct.union(*map(folders_around, direct))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.files:
            paths[name_of(path)].append(path)
        return paths

    @cached_property
    def names(self) -> set[str]:
        """Those of its files and folders."""
        return {*self._by_name, *map(name_of, self.folders)}

    def ending_in(self, ending: str) -> list[str]:
        return sorted(p for p in self._by_name.get(name_of(ending), ()) if f"/{p}".endswith(f"/{ending}"))


class Moves:
    """A rule that cannot move one of its files is refused whole, and plays no further part."""

    def __init__(self, rules: Sequence[FileRule], tree: SourceTree) -> None:
        self.tree = tree
        self.before = Layout(tree.paths)
        self._by_old: dict[str, list[FileRule]] = defaultdict(list)
        for rule in rules:
            self._by_old[rule.old].append(rule)
        prefixes = tuple(self._by_old)
        covered = ((path, self.rule_for(path)) for path in tree.paths if path.startswith(prefixes))
        wanted = {path: rule for path, rule in covered if rule}
        self.refusals = list(self._refusals(wanted))
        refused = {refusal.rule for refusal in self.refusals}
        self.rules = {path: rule for path, rule in wanted.items() if rule.id not in refused}  # by old path
        self.targets = {path: rule.destination(path) for path, rule in self.rules.items()}
        self.after = Layout(map(self.file_after, tree.paths))
        at_work = set(wanted.values())
        self.folder_rules = [r for r in rules if r.is_folder and r in at_work and r.id not in refused]
        # Their files have moved already, or belong to a library outside the root.
        self.idle_rules = [rule for rule in rules if rule not in at_work]

    def rule_for(self, path: str) -> FileRule | None:
        """The most specific one."""
        for old in (path, *(f"{folder}/" for folder in folders_around(path))):
            for rule in self._by_old.get(old, ()):
                if rule.covers(path) and rule.applies_to(path):
                    return rule
        return None

    def file_after(self, path: str) -> str:
        return self.targets.get(path, path)

    def folder_rule(self, folder: str) -> FileRule | None:
        """The rule that moves a folder, and leaves nothing of it behind."""
        covering = (rule for rule in self.folder_rules if rule.covers(f"{folder}/"))
        rule = max(covering, key=lambda rule: len(rule.old), default=None)
        if rule is None or folder in self._kept_folders:
            return None
        return rule if folder not in self.after.folders or rule.new.startswith(rule.old) else None

    @cached_property
    def _kept_folders(self) -> set[str]:
        """Those that hold a file which stays although a folder's rule covers it."""
        staying = (path for path in self.before.files if path not in self.targets)
        covered = (path for path in staying if any(rule.covers(path) for rule in self.folder_rules))
        return {folder for path in covered for folder in folders_around(path)}

    @cached_property
    def emptied(self) -> dict[str, FileRule]:
        """The folders that will be gone, each with a rule that takes a file from it."""
        folders = ((folder, rule) for path, rule in self.rules.items() for folder in folders_around(path))
        return {folder: rule for folder, rule in folders if folder not in self.after.folders}

    def detour_rule(self, folder: str, path: str) -> FileRule | None:
        """`x/../b.h` needs a folder `x`. This is the rule that takes one such folder away."""
        parts = path.split("/")
        passed = (joined(folder, "/".join(parts[:index])) for index, part in enumerate(parts) if part == "..")
        return next(filter(None, map(self.emptied.get, passed)), None)

    def folder_after(self, folder: str) -> str:
        rule = self.folder_rule(folder)
        return rule.destination(f"{folder}/")[:-1] if rule else folder

    def idle_rule_for(self, path: str) -> FileRule | None:
        """For a file that is not in the tree. Its successor is, unless the root holds none of the rule's."""
        rule = self.rule_for(path) if self.idle_rules else None
        if rule not in self.idle_rules or not rule:
            return None
        is_foreign = rule.new.rstrip("/") not in self.before.folders
        return rule if is_foreign or rule.destination(path) in self.before.files else None

    def _refusals(self, wanted: dict[str, FileRule]) -> Iterator[Diagnostic]:
        targets = {path: rule.destination(path) for path, rule in wanted.items()}
        first_to = {new: old for old, new in reversed(targets.items())}
        ignored = ignored_among(self.tree.project.root, [*targets, *targets.values()])
        for old, new in targets.items():
            problem = self._obstacle(old, new, first_to)
            if not problem and new in ignored and old not in ignored:
                problem = (
                    f"Git ignores {new}, so the file would drop out of the project. Choose another place."
                )
            if problem:
                yield Diagnostic(wanted[old].id, old, 0, "cannot-move", problem, cause="cannot-move")

    def _obstacle(self, old: str, new: str, first_to: dict[str, str]) -> str:
        location = self.tree.location
        if os.path.islink(location(old)):
            return "This is a link, which may lead elsewhere from its new place. Move it by hand."
        if first_to[new] != old:
            return f"{first_to[new]} moves to {new} too. Give them different places."
        if self._is_taken(new):
            if first_to.get(old) == new:
                return f"It would trade places with {new}. Take a third name, in rule files that run in turn."
            if new.lower() == old.lower() and new not in self.tree:
                return f"This file system takes {new} for the same file. Move it to a third name first."
            return f"{new} exists already. Remove or move that one first, or choose another place."
        for folder in folders_around(new):
            place = location(folder).rstrip("/") or "/"
            is_other = os.path.lexists(place) and (os.path.islink(place) or not os.path.isdir(place))
            if folder and (is_other or folder in self.tree or folder in first_to):
                return f"{folder} is a file or a link, so it cannot hold {new}. Choose another folder."
            if folder and os.path.lexists(f"{place}/.git"):
                return f"{folder} is a repository of its own. Move the file there by hand."
        return ""

    def _is_taken(self, path: str) -> bool:
        """An earlier pass may have cleared a place that is still taken on disk."""
        if path in self.before.files or path in self.before.folders:
            return True
        return os.path.lexists(self.tree.location(path)) and not self.tree.is_replaced(path)
