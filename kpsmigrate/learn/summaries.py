"""What `learn` tells about its result."""

from collections.abc import Iterator, Sequence

from kpsmigrate.learn.drafts import Draft
from kpsmigrate.learn.learning import Learned
from kpsmigrate.learn.outcome import Leftover, Reproduction
from kpsmigrate.reports.text import count


def summary(learned: Learned, outcome: Reproduction, most_listed: int | None) -> Iterator[str]:
    refuted = sorted(learned.refuted, key=lambda draft: -len(draft.evidence.confirmed))
    yield from _listed(
        "Dropped, since the examples contradict them:", [*map(_refutation, refuted)], most_listed
    )
    yield from _listed("No rule explains:", [*map(_leftover, outcome.leftovers)], most_listed)
    yield from _listed("Build edits that no rule makes:", [*map(_leftover, outcome.build_edits)], most_listed)
    if learned.rules and not outcome.changes:
        yield f"Found {count(len(learned.rules), 'rule')} for words. The examples change no code."
    elif not outcome.changes:
        yield "Found no rule: the examples change no C++ or CUDA code. Layout does not count."
    elif not learned.rules:
        yield f"Found no rule in {count(outcome.changes, 'change')} to {count(outcome.files, 'file')}."
    else:
        rules = f"{count(len(learned.rules), 'rule')} reproduce{'s' if len(learned.rules) == 1 else ''}"
        changes = f"{outcome.reproduced:,} of {count(outcome.changes, 'change')}"
        files = f"{outcome.exact_files:,} of {count(outcome.files, 'file')}"
        yield f"{rules} {changes} ({100 * outcome.reproduced // outcome.changes}%), and {files} in full."


def shim_summary(drafts: Sequence[Draft]) -> str:
    if not drafts:
        return "Found no rule: no header only forwards to another, or re-exports a name."
    headers = sum(draft.kind == "include" for draft in drafts)
    kinds = f"{headers:,} for headers and {len(drafts) - headers:,} for names"
    return f"Proposed {count(len(drafts), 'rule')}: {kinds}. Keep those whose shims should go."


def _listed(title: str, lines: list[str], most: int | None) -> Iterator[str]:
    shown = lines[:most]
    yield from [title] if lines else []
    yield from (f"  {line}" for line in shown)
    if len(shown) < len(lines):
        yield f"  and {len(lines) - len(shown):,} more, which --list-all shows"


def _refutation(draft: Draft) -> str:
    keys, evidence = draft.keys(), draft.evidence
    types = f" of type {', '.join(keys['types'])}" if draft.types else ""
    return (
        f"`{keys['from']}`{types} -> `{keys['to']}`: {len(evidence.confirmed):,} for and "
        f"{len(evidence.contradicted):,} against, as in {min(evidence.contradicted).path}"
    )


def _leftover(leftover: Leftover) -> str:
    path, line, old, new = leftover
    change = f"`{old}` -> `{new}`" if old and new else f"removes `{old}`" if old else f"adds `{new}`"
    return f"{path}:{line}: {change}"
