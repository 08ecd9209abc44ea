"""Reading rule files into the passes that they stand for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.tables import Table, suggest
from kpsmigrate.kinds import KINDS, rule_class
from kpsmigrate.kinds.base import Rule, Stage
from kpsmigrate.kinds.target import read_target
from kpsmigrate.workspace.bundled_data import PACKS
from kpsmigrate.workspace.tree import SourceTree

FORMAT_VERSION = 1

_NOT_OF_THE_MATCH = (
    "to",
    "id",
    "description",
    "source",
    "example",
    "include",
    "retire",
    "comments",
    "macros",
)


@dataclass(frozen=True)
class RuleFile:
    """The rules of one file. Those of one stage match the same text in one pass."""

    path: Path
    description: str
    rules: tuple[Rule, ...]
    suite: Path | None

    def stages(self, tree: SourceTree) -> list["RuleFile"]:
        """Its passes over a tree, in running order."""
        stages = {rule: rule.stage(tree) for rule in self.rules}
        parts = (tuple(rule for rule in self.rules if stages[rule] is stage) for stage in Stage)
        return [replace(self, rules=rules) for rules in parts if rules]


def pack_names() -> list[str]:
    return sorted(path.stem for path in PACKS.glob("*.toml"))


def load_rules(names: Iterable[str], base: Path = Path()) -> list[RuleFile]:
    """Packs or files (relative to `base`) in running order: each once, after those that it extends."""
    loaded: dict[Path, RuleFile] = {}
    for name in names:
        _load(_locate(name, base, "--rules"), loaded, ())
    return list(loaded.values())


def parse_rules(text: str, name: str = "rules.toml") -> RuleFile:
    """A rule file that is held in memory and extends nothing."""
    return _read(Table.parse(text, name), Path(name))


def select_rules(files: Sequence[RuleFile], ids: Sequence[str]) -> list[RuleFile]:
    known = {rule.id for file in files for rule in file.rules}
    for wanted in ids:
        if wanted not in known:
            raise UserError(f"--select: no rule has the id {wanted!r}. {suggest(wanted, known)}")
    return [replace(file, rules=tuple(r for r in file.rules if not ids or r.id in ids)) for file in files]


def _locate(name: str, base: Path, where: str) -> Path:
    if name in pack_names():
        return PACKS / f"{name}.toml"
    if not (base / name).exists():
        raise UserError(f"{where}: {name!r} is neither a file nor a pack. {suggest(name, pack_names())}")
    return base / name


def _load(path: Path, loaded: dict[Path, RuleFile], extending: tuple[Path, ...]) -> None:
    identity = path.resolve()
    if identity in extending:
        raise UserError(f"{path}: extends itself. Remove one `extend` entry of the circle.")
    if identity in loaded:
        return
    table = Table.load(path)
    for name in table.texts("extend"):
        _load(_locate(name, path.parent, f"{path}: extend"), loaded, (*extending, identity))
    loaded[identity] = _read(table, path)


def _read(table: Table, path: Path) -> RuleFile:
    table.require_version(FORMAT_VERSION)
    table.allow(("version", "description", "suite", "extend", "target", "rule"))
    rules = tuple(map(_read_rule, table.tables("rule")))
    if not rules and not table.texts("extend"):
        table.fail("holds no rule. Add a [[rule]] table.")
    _refuse_contradictions(rules)
    if "target" in table:
        target = read_target(table.table("target"))
        for rule in rules:
            rule.target = target
    suite = (path.parent / table.text("suite")).resolve() if "suite" in table else None
    return RuleFile(path, table.text("description", ""), rules, suite)


def _refuse_contradictions(rules: Sequence[Rule]) -> None:
    """Two rules that differ in nothing but their result would leave it to chance."""
    results: dict[str, object] = {}
    for rule in rules:
        values = rule.table.values
        scope = repr(sorted((key, value) for key, value in values.items() if key not in _NOT_OF_THE_MATCH))
        if "to" in values and results.setdefault(scope, values["to"]) != values["to"]:
            rule.table.fail(
                "an earlier rule has the same `from` and another `to`. Remove one, or give them `paths`."
            )


def _read_rule(table: Table) -> Rule:
    if label := table.values.get("id", table.values.get("from")):
        table.where += f" ({label})"
    kind = table.text("kind")
    if kind not in KINDS:
        table.fail(f"unknown kind {kind!r}. {suggest(kind, KINDS)}")
    return rule_class(kind, "message" in table)(table)
