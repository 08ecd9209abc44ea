"""Packs, rule files and the trials of their examples, for people."""

import json
from collections.abc import Iterator, Mapping, Sequence

from kpsmigrate.engine.examples import Trial
from kpsmigrate.kinds.base import Rule
from kpsmigrate.kinds.loading import RuleFile
from kpsmigrate.reports.text import Painter, Style, count, decode

_SHOWN_ELSEWHERE = ("kind", "id", "description", "example")


def pack_lines(packs: Mapping[str, Sequence[RuleFile]], paint: Painter) -> Iterator[str]:
    """Each pack comes with the files that it extends, itself last."""
    width = max(map(len, packs), default=0)
    for name, files in packs.items():
        rules = count(sum(len(file.rules) for file in files), "rule")
        columns = (
            paint(name.ljust(width), Style.BOLD),
            paint(rules.rjust(9), Style.DIM),
            paint(files[-1].description),
        )
        yield "  ".join(columns)


def explanation(file: RuleFile, paint: Painter) -> Iterator[str]:
    yield paint(file.path.stem, Style.BOLD) + paint(f": {file.description}" if file.description else "")
    for rule in file.rules:
        yield ""
        yield from _rule_lines(rule, paint)
    yield ""


def _rule_lines(rule: Rule, paint: Painter) -> Iterator[str]:
    yield f"  {paint(rule.id, Style.BOLD)} {paint(f'({rule.kind})', Style.DIM)}"
    yield from (f"    {paint(line)}" for line in rule.description.splitlines())
    for key, value in rule.table.values.items():
        if key not in _SHOWN_ELSEWHERE:
            yield paint(f"    {key} = {json.dumps(value, ensure_ascii=False)}")
    for before, after in rule.examples:
        yield paint("    example:" if before != after else "    example that stays:", Style.DIM)
        if before == after:
            yield from _block(" ", before, None, paint)
        else:
            yield from _block("-", before, Style.OLD, paint)
            yield from _block("+", after, Style.NEW, paint)


def failure_lines(file: RuleFile, trial: Trial, paint: Painter) -> Iterator[str]:
    yield paint(f"{file.path}: example {trial.number} of {trial.rule.id} fails", Style.ERROR)
    wanted, got = decode(trial.wanted), decode(trial.got)
    if wanted.split() == got.split():
        wanted, got = repr(wanted), repr(got)  # or the difference would not show
    yield "    wanted:"
    yield from _block(" ", wanted, Style.NEW, paint)
    yield "    got:"
    yield from _block(" ", got, Style.OLD, paint)
    yield from (paint(f"    line {f.line}: {f.code}: {f.message}") for f in trial.findings)


def _block(mark: str, text: str, style: Style | None, paint: Painter) -> Iterator[str]:
    return (paint(f"      {mark} {line}", style) for line in text.splitlines())
