"""Writing drafts as a rule file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from kpsmigrate.core.tables import as_toml
from kpsmigrate.core.text import readable
from kpsmigrate.engine.examples import try_examples
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.learn.drafts import Draft
from kpsmigrate.reports.text import printable
from kpsmigrate.workspace.parallel import parallel_map

_WIDTH = 100
_LONGEST_SAMPLE = 90


def rule_file_text(description: str, drafts: Sequence[Draft], jobs: int = 1) -> str:
    lines = [f"description = {as_toml(description)}"]
    examples = parallel_map(_example, drafts, jobs)
    for draft, name, example in zip(drafts, rule_ids(drafts), examples, strict=True):
        lines += ("", *(f"# {printable(remark)}" for remark in draft.remarks), *_table(draft, name))
        for before, after in example:
            lines += ("", "[[rule.example]]", _entry("before", before), _entry("after", after))
    return "".join(f"{line}\n" for line in lines)


def _table(draft: Draft, name: str) -> list[str]:
    return ["[[rule]]", *(_entry(key, value) for key, value in ({"id": name} | draft.keys()).items())]


def rule_ids(drafts: Sequence[Draft]) -> Iterator[str]:
    """Short, and each its own."""
    used: Counter[str] = Counter()
    for draft in drafts:
        stem = re.sub(r"[^a-z0-9]+", "-", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", _subject(draft)).lower()).strip(
            "-"
        )
        name = stem = stem or draft.kind
        while used[name]:
            used[stem] += 1
            name = f"{stem}-{used[stem]}"
        used[name] = 1
        yield name


def _subject(draft: Draft) -> str:
    if draft.kind == "variable":
        return f"{draft.old} to {draft.new}"
    if draft.kind == "include":
        name = draft.old.rstrip("/").rpartition("/")[2]
        return f"{name} headers" if draft.old.endswith("/") else f"{name.partition('.')[0]} header"
    if draft.kind in ("file", "word"):
        return f"{draft.old.rstrip('/').rpartition('/')[2]} {draft.kind}"
    if draft.kind == "name":
        return " ".join(draft.old.split("::")[-2:])
    before, after = (
        re.findall(r"(?<![$\w])[A-Za-z_]\w*+(?!::)", str(side)) for side in (draft.old, draft.new)
    )
    brought = [word for word in after if word not in before and word != "template"]
    return " to ".join(filter(None, (" ".join(before[:2]), " ".join(brought[:1]))))


def _example(draft: Draft) -> list[tuple[str, str]]:
    """The first sample that the rule changes with no file around it."""
    samples = sorted(filter(_is_whole, map(readable, draft.samples)), key=lambda s: len(s) > _LONGEST_SAMPLE)
    for sample in samples:
        lines = (*_table(draft, "example"), "[[rule.example]]", _entry("before", sample))
        trial = next(try_examples(parse_rules("\n".join(lines))))
        if not trial.passed and not trial.findings:
            return [(sample, trial.got.decode(errors="replace"))]
    return []


def _is_whole(sample: str) -> bool:
    return all(sample.count(opener) == sample.count(closer) for opener, closer in ("()", "{}")) and (
        "#" not in sample or sample.startswith("#include")
    )


def _entry(key: str, value: object) -> str:
    line = f"{key} = {as_toml(value)}"
    if len(line) > _WIDTH and isinstance(value, list):
        return "\n".join((f"{key} = [", *(f"  {as_toml(item)}," for item in value), "]"))
    return line
