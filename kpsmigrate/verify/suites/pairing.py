"""Each kernel of a suite as it is before a change and after it."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.outcomes import Change
from kpsmigrate.core.plan import FileResult, Plan
from kpsmigrate.core.tables import Table
from kpsmigrate.engine.conflicts import Reviewer
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.kinds.loading import RuleFile, load_rules
from kpsmigrate.verify.cache import file_identity, key_of, recall, remember
from kpsmigrate.verify.moves import Moves
from kpsmigrate.verify.sides import Changes, Side, planned_changes
from kpsmigrate.verify.suites.manifest import Kernel, Suite, read_suite
from kpsmigrate.workspace.bundled_data import PACKS
from kpsmigrate.workspace.cache import PACKAGE, code_digest
from kpsmigrate.workspace.listing import walk
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

_ENTRIES_START = b"\n\nvoid kpsmigrate_entries() {\n"
_ENTRY = re.compile(rb"^kpsmigrate_use\((.*?)\);$", re.M | re.S)


class Pair(NamedTuple):
    before: Kernel | None
    after: Kernel | None

    @property
    def kernel(self) -> Kernel:
        kernel = self.after or self.before
        assert kernel
        return kernel


class PairedSuite(NamedTuple):
    suite: Suite
    search_paths: tuple[tuple[str, ...], tuple[str, ...]]  # by side
    pairs: list[Pair]
    entries_are_migrated: bool  # by rules, and not by whoever edited the manifest
    changes: Changes  # of a suite that is migrated by itself
    idle_rules: Sequence[str] = ()


def paired_with_revision(suite: Suite, changes: Changes) -> PairedSuite:
    """The manifest may have changed too. Kernels go by their names."""
    text = changes.get(str(suite.path), (None, None))[0]
    where = f"{suite.path} at the base revision"
    try:
        old = read_suite(Table.parse(text.decode("utf-8-sig"), where), suite.path) if text else suite
    except UnicodeDecodeError as error:
        raise UserError(f"{where}: is not UTF-8 text. Choose a later revision.") from error
    before, after = ({kernel.name: kernel for kernel in side.kernels} for side in (old, suite))
    pairs = [Pair(before.get(name), after.get(name)) for name in after | before]
    return PairedSuite(suite, (old.search_path, suite.search_path), pairs, False, {})


def paired_in_project(
    suite: Suite, tree: SourceTree, rule_files: Sequence[RuleFile], plan: Plan, moves: Moves
) -> PairedSuite:
    """The project's plan changes the sources, so only the entries are migrated here."""
    held = {change.rule for change in plan.held}
    landing = [replace(file, rules=tuple(r for r in file.rules if r.id not in held)) for file in rule_files]
    return _paired(suite, _migrate(suite, tree, landing, _by_source(suite, tree), partial=True)[1], moves)


def paired_by_itself(suite: Suite, project: Project, rule_files: Sequence[RuleFile]) -> PairedSuite:
    """The suite's folder is migrated as a root of its own."""
    own = Project(suite.path.parent, include_dirs=suite.search_path[1:], suffixes=project.suffixes)
    tree = SourceTree(own, SourceTree(own, walk(own.root)).sources)
    if not suite.is_bundled:  # it may read headers anywhere, so no key could cover it
        return _migrated_alone(suite, tree, rule_files)
    rule_files = list(map(_whole_pack, rule_files))
    rules = [[rule.table.values for rule in file.rules] for file in rule_files]
    key = key_of("migration", _engine(), rules, suite, [(path, tree.read(path)) for path in tree.paths])
    paired: PairedSuite | None = recall(key)
    if not paired:
        remember(key, paired := _migrated_alone(suite, tree, rule_files))
    return paired


def _engine() -> list[object]:
    specs = filter(None, map(find_spec, ("tree_sitter", "tree_sitter_cpp", "tree_sitter_cuda")))
    return [code_digest(PACKAGE), *(file_identity(spec.origin or "") for spec in specs)]


def _migrated_alone(suite: Suite, tree: SourceTree, rule_files: Sequence[RuleFile]) -> PairedSuite:
    busy: set[str] = set()

    def note_rules(changes: Sequence[Change | Deletion], _: SourceTree) -> bool:
        busy.update(change.rule for change in changes)  # the plan names one rule for edits that overlap
        return True

    plan, entries = _migrate(suite, tree, rule_files, tree.paths, note_rules)
    rules = [rule for file in rule_files for rule in file.rules]
    # One change rewrites a whole block of includes in the name of one rule, so these cannot be told apart.
    if any(rule.kind == "include" and rule.id in busy for rule in rules):
        busy.update(rule.id for rule in rules if rule.kind == "include")
    idle = list(dict.fromkeys(rule.id for rule in rules if rule.id not in busy))
    changes = planned_changes(tree.project.root, plan)
    moves = Moves.planned(changes, tree.project.root, plan.moves)
    return _paired(suite, entries, moves)._replace(changes=changes, idle_rules=idle)


def _whole_pack(file: RuleFile) -> RuleFile:
    """After `--select`, the user's tree may be halfway through a pack, while the bundled suite never is."""
    return load_rules([str(file.path)])[-1] if file.rules and file.path.parent == PACKS else file


def _paired(suite: Suite, entries: dict[str, str], moves: Moves) -> PairedSuite:
    pairs = [
        Pair(k, k._replace(entry=entries.get(k.name, k.entry), source=moves.file(k.source, Side.AFTER)))
        for k in suite.kernels
    ]
    search_path = tuple(moves.folder(folder, Side.AFTER) for folder in suite.search_path)
    return PairedSuite(suite, (suite.search_path, search_path), pairs, True, {})


def _by_source(suite: Suite, tree: SourceTree) -> dict[str, list[Kernel]]:
    kernels: dict[str, list[Kernel]] = {}
    for kernel in suite.kernels:
        if (path := os.path.relpath(os.path.realpath(kernel.source), tree.project.root)) in tree:
            kernels.setdefault(path, []).append(kernel)
    return kernels


def _migrate(
    suite: Suite,
    tree: SourceTree,
    rule_files: Sequence[RuleFile],
    paths: Iterable[str],
    review: Reviewer | None = None,
    partial: bool = False,
) -> tuple[Plan, dict[str, str]]:
    """Entries are C++ names, so they are migrated where NVRTC looks them up: at the end of their source."""
    sources = _by_source(suite, tree)
    extended = {path: tree.read(path) + _uses(kernels) for path, kernels in sources.items()}
    plan = plan_migration(
        tree.with_contents(extended), rule_files, list(paths), review=review, partial=partial
    )
    entries: dict[str, str] = {}
    for path in sources.keys() & plan.files.keys():
        text, _, ending = (plan.files.pop(path).after or b"").rpartition(_ENTRIES_START)
        migrated = (entry.decode() for entry in _ENTRY.findall(ending))
        entries |= {kernel.name: entry for kernel, entry in zip(sources[path], migrated, strict=False)}
        if text != tree.read(path) or path in plan.moves:
            plan.files[path] = FileResult(tree.read(path), text)
    return plan, entries


def _uses(kernels: list[Kernel]) -> bytes:
    uses = "".join(f"kpsmigrate_use({kernel.entry});\n" for kernel in kernels)
    return _ENTRIES_START + uses.encode() + b"}\n"
