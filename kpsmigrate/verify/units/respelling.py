"""A second comparison for objects that differ, with line numbers and stringified names set aside."""

import re
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from kpsmigrate.verify.closure import Closure
from kpsmigrate.verify.code.comparing import compare_objects
from kpsmigrate.verify.code.graph import Graph
from kpsmigrate.verify.code.host import read_object
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.units.compiling import Compiler
from kpsmigrate.verify.units.literals import OTHER_LINE, Preprocessed, restore, without_function_names
from kpsmigrate.verify.units.running import CompileError
from kpsmigrate.verify.verdicts import Comparison, Respelling

_WORD = re.compile(r"\w+")
_TEXT = re.compile(rb"[ -~]+(?=\0)")


class Compared(NamedTuple):
    comparison: Comparison
    before: Graph
    after: Graph


def compare_respelled(compiler: Compiler, closure: Closure, direct: Compared) -> Compared | None:
    """`direct` has the two objects as they are. None where they differ in more."""
    before, after = (_passes(compiler, side) for side in Side)
    written = _WrittenStrings(closure)
    restored = [restore(old, new, written) for old, new in zip(before, after, strict=True)]
    sides = [[old.text for old in before], [text for text, _ in restored]]
    listed = list(dict.fromkeys(entry for _, entries in restored for entry in entries))
    attempts = [(sides, listed)] if listed else []
    nameless = [list(map(without_function_names, texts)) for texts in sides]
    if nameless != sides and (changed := _changed_strings(direct.before, direct.after)):
        pieces = [re.sub(r"\\(.)", r"\1", entry.after[1:-1]) for entry in listed if entry.after[0] == '"']
        names = [entry for entry in changed if not any(piece in entry.after for piece in pieces)]
        # Each attempt costs two compiles, so the likelier one goes first.
        attempts.insert(0 if names else 1, (nameless, listed + (names or changed)))
    for texts, entries in attempts:
        with suppress(CompileError):
            new = read_object(compiler.finish(Side.AFTER, texts[Side.AFTER]))
            # One step or two nearly always give the same object, which saves compiling the old side again.
            if texts is sides and (proof := _proof(direct.before, new, entries)):
                return proof
            old = read_object(compiler.finish(Side.BEFORE, texts[Side.BEFORE]))
            if proof := _proof(old, new, entries):
                return proof
    return None


def _passes(compiler: Compiler, side: Side) -> list[Preprocessed]:
    return list(map(Preprocessed, compiler.preprocess(side), compiler.preprocess(side, OTHER_LINE)))


def _proof(before: Graph, after: Graph, listed: list[Respelling]) -> Compared | None:
    comparison = compare_objects(before, after)
    comparison = comparison._replace(respellings=listed + comparison.respellings)
    return None if comparison.differences else Compared(comparison, before, after)


def _changed_strings(before: Graph, after: Graph) -> list[Respelling]:
    """Paired by the words that they have in common."""
    old, new = _strings(before), _strings(after)
    sides = old - new, new - old
    old_words, new_words = ({word for text in side for word in _WORD.findall(text)} for side in sides)
    common = old_words & new_words

    def kept_words(text: str) -> tuple[list[str], str]:
        return [word for word in reversed(_WORD.findall(text)) if word in common], text

    pairs = zip_longest(*(sorted(side, key=kept_words) for side in sides), fillvalue="")
    return [Respelling("function name", "", f'"{gone}"', f'"{come}"') for gone, come in pairs]


def _strings(graph: Graph) -> set[str]:
    nodes = (node for node in graph.nodes if node.part in ("string", "data in .rodata", "device data"))
    return {text.decode() for node in nodes for text in _TEXT.findall(node.content)}


class _WrittenStrings:
    def __init__(self, closure: Closure) -> None:
        sources = closure.files.values()
        self._changed = [
            b"".join(source.text(side) for source in sources if source.is_changed) for side in Side
        ]
        self._others = b"".join(source.text(Side.AFTER) for source in sources if not source.is_changed)

    def __call__(self, old: bytes, new: bytes) -> bool:
        before, after = self._changed
        if before.count(old) != after.count(old) or before.count(new) != after.count(new):
            return True
        return all(text in after or text in self._others for text in (old, new))
