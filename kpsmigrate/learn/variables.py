"""Drafting `variable` rules."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.names import Spelling, spelling_in, written
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Examples, is_stand_in
from kpsmigrate.learn.swaps import Swap, Swaps, is_thorough
from kpsmigrate.learn.tokens import is_respelling

_ESTABLISHED = 10  # declarations, after which one is enough to add its type


class DeclaredType(NamedTuple):
    name: Spelling  # without cv-qualifiers and template arguments
    reference: bool
    pointer: bool


def variable_drafts(examples: Examples, swaps: Swaps) -> Iterator[Draft]:
    total = sum(map(len, swaps.values()))
    for (old, new), found in swaps.items():
        if "::" not in old + new and (renamed := _renamed_declarations(found)):
            is_corrected = is_respelling(old, new) and is_thorough(examples, found)
            yield from _drafts(old, new, renamed, 2 * len(found) > total, is_corrected)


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


def _drafts(
    old: str, new: str, renamed: list[Declaration], is_main_change: bool, is_corrected: bool
) -> list[Draft]:
    """One for each type. A correction, or a rename of plain types, is first tried on any type."""
    types = list(filter(None, map(_declared_type, renamed)))
    spellings = defaultdict(set)
    for declared in types:
        mark = " &" if declared.reference else " *" if declared.pointer else ""
        spellings[declared.name.words[-1] + mark].add(written(declared.name.words) + mark)
    is_plain = any(map(_is_plain, types)) or all(each.name.words == ("auto",) for each in types)
    backing = Backing.LIKELY if is_main_change or not is_plain else Backing.NONE
    if len(renamed) >= _ESTABLISHED or is_corrected:
        backing = Backing.FIRM
    typed = [_typed(old, new, entry, sorted(held - {entry}), backing) for entry, held in spellings.items()]
    return (
        [Draft("variable", old, new, backing, [parameter_sample("int", old)], typed)]
        if is_plain or is_corrected
        else typed
    )


def _declared_type(declaration: Declaration) -> DeclaredType | None:
    declarator = declaration.declarator
    if not declarator or not (kind := declarator.type):
        return None
    is_keyword = kind.type == "sized_type_specifier" or kind.text in KEYWORDS
    name = Spelling((" ".join(kind.text.split()),)) if is_keyword else spelling_in(kind)
    is_pointer = declarator.has_layer("pointer_declarator", "pointer_type_declarator")
    return DeclaredType(name, declarator.has_layer("reference_declarator"), is_pointer) if name else None


def _is_plain(declared: DeclaredType) -> bool:
    head = declared.name.words[0]
    return head != "auto" and (head.split()[0] in KEYWORDS or head == "std" or head.endswith("_t"))


def _typed(old: str, new: str, entry: str, qualified: list[str], backing: Backing) -> Draft:
    """`auto` says nothing of what a variable is for."""
    backing = Backing.NONE if entry.split()[0] == "auto" else backing
    narrower = [_typed(old, new, each, [], backing) for each in qualified]
    sample = parameter_sample(re.sub(r" (?=[&*])", "", entry), old)
    return Draft("variable", old, new, backing, [sample], narrower, types=(entry,))


def parameter_sample(type_name: str, variable: str) -> str:
    return f"void Run({type_name} {variable}) {{ Use({variable}); }}"


def merged_by_type(drafts: Iterable[Draft]) -> list[Draft]:
    """One rule for each rename, which lists the types that held."""
    merged: dict[object, Draft] = {}
    for draft in sorted(drafts, key=lambda draft: -len(draft.evidence.confirmed)):
        first = merged.setdefault((draft.old, draft.new) if draft.kind == "variable" else draft, draft)
        if first is not draft:
            first.types += draft.types
            first.exclude = tuple(sorted({*first.exclude, *draft.exclude}))
            first.evidence.add(draft.evidence)
    return list(merged.values())
