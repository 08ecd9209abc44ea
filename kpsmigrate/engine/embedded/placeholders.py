"""What placeholders keep out of the C++ kinds' sight."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.lexer import Span, is_identifier, whole_word
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.engine.embedded.text import Embedded, Run
from kpsmigrate.kinds.base import Rule

_REACH = 200  # characters in which a neighbour is looked for
_WORD_BEFORE = re.compile(r"\w*$")
_NAME_AFTER = re.compile(r"\w*(?:\s*::\s*\w+)*")
_QUOTED = re.compile(r"""(?:"[^"]*"|'[^']*')""")
_OTHER_TEMPLATE = re.compile(r"\{%[-+]?\s*(?:include|call|block)\b")
_ENDS_STATEMENT = re.compile(r"[ \t\r]*(?:[;}]|\n(?!\s*[-+*/&|?:=,.)<>]))")


def hidden_names(
    text: Embedded, source: SourceFile, rules: Collection[Rule], found: Sequence[Outcome]
) -> Iterator[Diagnostic]:
    """A word of a rule that a placeholder joins or qualifies, or that a Jinja expression quotes."""
    reported = {outcome.offset for outcome in found}
    for start, end, run in text.placeholders(0, len(text.text)):
        after = _NAME_AFTER.match(text.text, end)
        before = _WORD_BEFORE.search(text.text, max(start - _REACH, 0), start)
        assert before and after
        spelled = _quoted_in(run)
        if (
            run.role != "control"
            and source.variants_at(start)
            and reported.isdisjoint(range(start, after.end()))
        ):
            spelled += (before[0], after[0])
        for rule in rules if any(spelled) and not source.comment_at(start) else ():
            if word := _word_of(rule, spelled):
                message = f"Whether this `{word}` is the rule's depends on a placeholder. Check it by hand."
                yield Diagnostic(rule.id, text.path, start, "placeholder", message)
                break


def _word_of(rule: Rule, spelled: list[str]) -> str:
    """The last word of the name that a rule is about, if it is spelled here."""
    name = re.match(r"[\w:]*?(::)?(\w+)(?![\w:])", rule.table.text("from"))
    if not name or rule.kind not in ("name", "pattern"):
        return ""
    pattern = re.compile(rf"(?:^|::\s*){name[2]}\b" if name[1] else rf"^{name[2]}\b")
    return name[2] if any(map(pattern.search, spelled)) else ""


def hidden_headers(text: Embedded, rules: Iterable[Rule]) -> Iterator[Diagnostic]:
    """A string that is only a header's path may fill the placeholder of an `#include`."""
    path = text.text.strip('"<>')
    for rule in (rule for rule in rules if rule.kind == "include"):
        old = rule.table.text("from")
        if path == old or (old.endswith("/") and path.startswith(old) and not re.search(r"\s", path)):
            message = f"This may go into an #include, and {old} has moved. Change it by hand if it does."
            yield Diagnostic(rule.id, text.path, 0, "placeholder", message)


def loose_words(text: Embedded, source: SourceFile, words: Iterable[str]) -> Iterator[str]:
    """The words that a piece uses without declaring them. It may fill a placeholder of another piece."""
    quoted = " ".join(part for _, _, run in text.placeholders(0, len(text.text)) for part in _quoted_in(run))
    for word in filter(is_identifier, words) if source.fragment else ():
        uses = (
            (variant, at - variant.base)
            for at in source.offsets_of(word)
            for variant in source.variants_at(at)
        )
        if whole_word(word).search(quoted) or any(_is_unbound(variant, word, at) for variant, at in uses):
            yield word


def _is_unbound(variant: Variant, word: str, position: int) -> bool:
    declarations = declarations_of(variant, word)
    return position not in declarations.by_position and not any(declarations.around(position))


def _quoted_in(run: Run) -> list[str]:
    """The strings of a Jinja expression. Those in a field of an f-string are units of their own."""
    return _QUOTED.findall(run.text) if run.text.startswith(("{{", "{%")) else []


def hidden_use(
    text: Embedded, source: SourceFile, renaming: Change, loose: Collection[str]
) -> Diagnostic | None:
    """A finding for a variable that a placeholder in its scope may use.

    One that stands for whole statements may. So may any other, if the name is among the file's `loose` words.
    """
    name = text.text[renaming.edits[0].start : renaming.edits[0].end]
    for low, high, run in text.placeholders(*_scope_of(source, name, renaming.offset)):
        if source.comment_at(low):
            continue
        is_code = run.role != "control" and source.code[low] != " "
        if _OTHER_TEMPLATE.match(run.text) or (
            is_code and (name in loose or _is_statement(source, low, high))
        ):
            message = f"A placeholder in its scope may use `{name}`. Rename it by hand, there too."
            return Diagnostic(
                renaming.rule, renaming.path, renaming.offset, "placeholder", message, renaming.atomic_groups
            )
    return None


def _scope_of(source: SourceFile, name: str, offset: int) -> Span:
    for variant in source.variants_at(offset):
        if declaration := declarations_of(variant, name).by_position.get(offset - variant.base):
            return offset, variant.base + declaration.end
    return offset, len(source.text)


def _is_statement(source: SourceFile, start: int, end: int) -> bool:
    begins = source.code[max(start - _REACH, 0) : start].rstrip().endswith((";", "{", "}", ")", "else"))
    return begins and (source.code[end - 1] == ";" or bool(_ENDS_STATEMENT.match(source.code, end)))
