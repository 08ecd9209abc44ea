"""What stands around an `#include` line, and so changes what its header means."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.headers.exports import lasting_pragmas
from kpsmigrate.cpp.preprocess.directives import operand_of
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of

_LINKAGE = re.compile(r'extern\s*"')


class Wrapper(NamedTuple):
    text: str  # as a message names it
    is_linkage: bool = False
    is_body: bool = False  # of a class or function, whose part the included text then is


_WRAPPERS: Memo[int, frozenset[Wrapper]] = Memo()


def wrappers_at(source: SourceFile, offset: int) -> frozenset[Wrapper]:
    known = source.memos[_WRAPPERS]
    if offset not in known:
        known[offset] = frozenset((*_blocks(source, offset), *_pragmas(source, offset)))
    return known[offset]


def states_linkage(source: SourceFile) -> bool:
    return bool(_LINKAGE.search(source.code))


def _blocks(source: SourceFile, offset: int) -> Iterator[Wrapper]:
    for variant in source.variants if source.code[:offset].strip() else ():
        block = variant.block_at(offset)
        while block.parent:
            head = head_of(variant, block)
            if head.kind is not BlockKind.NAMESPACE:
                yield Wrapper("a pair of braces", is_body=True)
            elif _LINKAGE.match(variant.code, head.start):
                yield Wrapper('`extern "C"`', is_linkage=True)
            else:
                yield Wrapper(f"`{' '.join(('namespace', '::'.join(head.scope or ()))).strip()}`")
            block = block.parent


def _pragmas(source: SourceFile, offset: int) -> Iterator[Wrapper]:
    """Those that no `pop` has ended by then."""
    pushed: list[list[str]] = [[]]
    for pragma in (each for each in lasting_pragmas(source) if each.start < offset):
        operand = operand_of(source.text, pragma)
        written = " ".join(source.text[pragma.operand : pragma.end].split())
        if "push" in operand:
            pushed.append([written])
        elif "pop" in operand:
            pushed = pushed[:-1] or [[]]
        elif len(pushed) > 1:
            pushed[-1].append(written)
    return (Wrapper(f"`#pragma {written}`") for level in pushed for written in level)
