"""Running drafts over the examples with the real engine."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from kpsmigrate.core.edits import splice
from kpsmigrate.core.errors import UserError
from kpsmigrate.core.outcomes import Change
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.composition import compose
from kpsmigrate.engine.scanning import Scanner
from kpsmigrate.kinds.base import Rule
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.name.relocation.definitions import Relocation
from kpsmigrate.kinds.pattern.rule import PatternRule
from kpsmigrate.learn.drafts import Draft, Evidence, ExampleSite
from kpsmigrate.learn.examples import Example, Examples
from kpsmigrate.learn.judging import Verdict, judge_edit, judge_includes
from kpsmigrate.learn.relocations import judge_relocation


def try_drafts(
    examples: Examples, paths: Collection[str], drafts: Sequence[Draft], settled: Sequence[Draft], jobs: int
) -> None:
    """Gives each draft its evidence. The edits of `settled` drafts apply too, as in one rule file."""
    by_id = {f"draft {id(draft)}": draft for draft in drafts}
    found = _by_path(list(_scan(examples, paths, _passes(by_id), jobs)))
    background = _by_path([c for draft in settled if draft.kind != "include" for c in draft.evidence.changes])
    for draft in drafts:
        draft.evidence = Evidence()
    for path in found.keys() & examples.files.keys():
        example = examples.files[path]
        for group in _compatible(found[path], by_id):
            if by_id[group[0].rule].kind == "include":
                _record_includes(example, group, by_id[group[0].rule].evidence)
            else:
                _record_edits(example, group, background[path], by_id)


def _scan(
    examples: Examples, paths: Collection[str], passes: list[list[Rule]], jobs: int
) -> Iterator[Change]:
    """The passes share one codebase, so that each header is read and indexed once."""
    shared = Context(examples.old.tree, [rule for rules in passes for rule in rules], lambda: paths, jobs)
    for rules in passes:
        context = Context(shared.tree, rules, lambda: paths, jobs)
        context.code = shared.code
        yield from (each for each in Scanner(context).scan(None) if isinstance(each, Change) and each.edits)


def _passes(drafts: dict[str, Draft]) -> list[list[Rule]]:
    """Patterns that share a word go in different passes, since the first to match a site keeps it."""
    passes: dict[int, list[Rule]] = defaultdict(list)
    taken: dict[int, set[str]] = defaultdict(set)
    for rule in _valid_rules(drafts):
        words = set(rule.old.words) if isinstance(rule, PatternRule) else set()
        number = next(number for number in count() if taken[number].isdisjoint(words))
        passes[number].append(rule)
        taken[number] |= words
    return list(passes.values())


def _valid_rules(drafts: dict[str, Draft]) -> Iterator[Rule]:
    for name, draft in drafts.items():
        try:
            yield draft.rule(name)
        except UserError:  # no rule can say this, so the draft gains no evidence
            continue


def _by_path(changes: list[Change]) -> dict[str, list[Change]]:
    grouped = defaultdict(list)
    for change in changes:
        grouped[change.path].append(change)
    return grouped


def _compatible(changes: list[Change], drafts: dict[str, Draft]) -> list[list[Change]]:
    """Names act together, as `a` and `a::B` do in `a::B`. Other drafts may be rivals, so each acts alone."""
    groups = defaultdict(list)
    for change in changes:
        groups["" if drafts[change.rule].kind == "name" else change.rule].append(change)
    return list(groups.values())


def _record_includes(example: Example, changes: list[Change], evidence: Evidence) -> None:
    code = example.old.codebase
    data = code.tree.read(example.path)
    result = splice(data, (replacement for replacement, _ in compose(data, changes).replacements))
    for verdict in judge_includes(example, SourceFile(code, example.path, result.decode("latin-1"))):
        _record(evidence, {verdict}, ExampleSite(example.path, changes[0].offset, changes[0].offset))


def _record_edits(
    example: Example, changes: list[Change], background: list[Change], drafts: dict[str, Draft]
) -> None:
    placed = compose(example.old.codebase.tree.read(example.path), [*changes, *background]).replacements
    replacements = [replacement for replacement, _ in placed]
    verdicts: dict[int, set[Verdict]] = defaultdict(set)
    for index, (_, change) in enumerate(placed):
        if change.rule in drafts:
            verdicts[id(change)].add(judge_edit(example, replacements, index))
    for change in changes:
        if isinstance(change, Relocation):
            names = (
                tuple(str(side).removeprefix("::").split("::"))
                for side in (drafts[change.rule].old, drafts[change.rule].new)
            )
            verdicts[id(change)] = {judge_relocation(example, *names)}
        evidence, edit = drafts[change.rule].evidence, change.edits[0]
        if _record(evidence, verdicts[id(change)], ExampleSite(example.path, edit.start, edit.end)):
            evidence.changes.append(change)


def _record(evidence: Evidence, verdicts: set[Verdict], site: ExampleSite) -> bool:
    """Whether the site is confirmed."""
    if Verdict.CONTRADICTED in verdicts:
        evidence.contradicted.append(site)
        return False
    if Verdict.CONFIRMED in verdicts:
        evidence.confirmed.append(site)
    return Verdict.CONFIRMED in verdicts
