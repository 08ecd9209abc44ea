"""Drafting `variable` rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.declarators import UNKNOWN_TYPE
from kpsmigrate.cpp.lexer import KEYWORDS
from kpsmigrate.cpp.names import written
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import is_stand_in
from kpsmigrate.learn.swaps import Swap, Swaps


def variable_drafts(swaps: Swaps) -> Iterator[Draft]:
    total = sum(map(len, swaps.values()))
    for (old, new), found in swaps.items():
        if "::" not in old + new and (renamed := _renamed_declarations(found)):
            yield from _drafts(old, new, renamed, is_main_change=2 * len(found) > total)


def _renamed_declarations(swaps: list[Swap]) -> list[Declaration]:
    """A use alone shows nothing, since it may mean another variable now. A patch may hide the declaration."""
    renamed: dict[Declaration, None] = {}
    for swap in swaps:
        mention = swap.old
        local = mention and mention.local
        if not mention or not local or local.kind is not Kind.VARIABLE:
            continue
        if mention.declares or is_stand_in(swap.example.old, local.offset):
            renamed[local] = None
    return list(renamed)


def _drafts(old: str, new: str, renamed: list[Declaration], is_main_change: bool) -> list[Draft]:
    """One for each type. A rename that plain types share is about the word, so it is first tried on any type."""
    by_type = defaultdict(list)
    for declaration in renamed:
        if declaration.type and declaration.type.name.words != (UNKNOWN_TYPE,):
            by_type[declaration.type.name.words[-1]].append(declaration)
    has_plain_type = any(map(_has_plain_type, renamed)) or by_type.keys() <= {"auto"}
    backing = Backing.LIKELY if is_main_change or not has_plain_type else Backing.NONE
    typed = [_typed(old, new, name, declarations, backing) for name, declarations in by_type.items()]
    if not has_plain_type:
        return typed
    samples = [_sample("int", old)]
    return [Draft("variable", old, new, backing, samples, narrower=typed)]


def _has_plain_type(declaration: Declaration) -> bool:
    head = declaration.type.name.words[0] if declaration.type else "auto"
    return head != "auto" and (head.split()[0] in KEYWORDS or head == "std" or head.endswith("_t"))


def _typed(old: str, new: str, name: str, declarations: list[Declaration], backing: Backing) -> Draft:
    types = [declaration.type for declaration in declarations if declaration.type]
    marks = {" &" if each.reference else " *" if each.pointer else "" for each in types}
    mark = marks.pop() if len(marks) == 1 else ""
    spellings = sorted({written(each.name.words) for each in types})

    def draft(spelling: str) -> Draft:
        sample = _sample(spelling + mark.strip(), old)
        return Draft(
            "variable",
            old,
            new,
            Backing.NONE if name == "auto" else backing,
            [sample],
            types=(spelling + mark,),
        )

    general = draft(name)
    general.narrower = [draft(spelling) for spelling in spellings if spelling != name]
    return general


def _sample(type_name: str, variable: str) -> str:
    return f"void Run({type_name} {variable}) {{ Use({variable}); }}"


def merged_by_type(drafts: Iterable[Draft]) -> list[Draft]:
    """One rule for each rename, which lists the types that held."""
    merged: dict[object, Draft] = {}
    for draft in sorted(drafts, key=lambda draft: -len(draft.evidence.confirmed)):
        first = merged.setdefault((draft.old, draft.new) if draft.kind == "variable" else draft, draft)
        if first is not draft:
            first.types += draft.types
            first.exclude = tuple(sorted({*first.exclude, *draft.exclude}))
            first.evidence.confirmed += draft.evidence.confirmed
            first.evidence.contradicted += draft.evidence.contradicted
            first.evidence.changes += draft.evidence.changes
    return list(merged.values())
