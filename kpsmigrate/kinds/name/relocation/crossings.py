"""The text that leaves the namespaces around a place for another one, and the text that comes back."""

from itertools import pairwise
from typing import NamedTuple, Self

from kpsmigrate.core.edits import Edit, Span, replace
from kpsmigrate.cpp.preprocess.lexer import is_word
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.heads import head_of, namespace_block
from kpsmigrate.cpp.syntax.names import FullName, starts_with
from kpsmigrate.cpp.syntax.skeleton import inner_blocks
from kpsmigrate.kinds.name.reopening import Style, closer_of, is_blank


class Seam(Edit):
    """Leaves or enters the new namespace. Two that face each other can both go."""


class Import(Edit):
    """A using-declaration at the start of the code that has moved."""


class _Line(NamedTuple):
    indent: str
    code: str
    commented: str  # for where it ends a line


class _Layer(NamedTuple):
    """A pair of braces, or of macros that stand for some."""

    opener: Span
    closer: Span
    closer_end: int  # after its comment
    is_repeated: bool  # an unnamed namespace or an `extern "C"`, which the code needs in its new place too


class Crossing:
    def __init__(self, variant: Variant, layers: list[_Layer], entered: list[tuple[_Line, _Line]]) -> None:
        self._variant, self._text = variant, variant.source.text
        self._layers = layers  # those to leave, innermost first
        self._left = [_lines_of(self._text, layer) for layer in layers]
        repeated = [pair for layer, pair in zip(layers, self._left, strict=True) if layer.is_repeated]
        self._entered = entered + repeated[::-1]  # outermost first

    @classmethod
    def to(cls, namespace: FullName, variant: Variant, position: int) -> Self | None:
        """None where the blocks around a place in a namespace cannot be closed and opened again."""
        blocks = [namespace_block(variant, variant.block_at(position))]
        while parent := blocks[-1].parent:
            blocks.append(parent)
        count = _count_to_leave(variant, blocks, namespace)
        outer = head_of(variant, blocks[count]).scope or ()
        layers = list(dict.fromkeys(_layer_of(variant, block) for block in blocks[:count]))
        if not starts_with(namespace, outer) or variant.source.is_c(position):
            return None
        if not _can_be_repeated(variant, layers, position):
            return None
        style = _style_of(variant, blocks)
        indent = _indent(variant.source.text, layers[-1].opener[0] if layers else position)
        names = namespace[len(outer) :]
        is_joined = any(len(head_of(variant, block).names) > 1 for block in blocks[:count])
        entered = [
            (_Line(indent, style.opener(each), style.opener(each)), _Line(indent, "}", style.closer(each)))
            for each in ([names] if is_joined and names else [(name,) for name in names])
        ]
        if any(_is_unnamed_by_macro(variant, block) for block in blocks[:count]):
            entered.append((_Line(indent, "namespace {", "namespace {"), _Line(indent, "}", "}")))
        return cls(variant, layers, entered)

    def entering(self, start: int, may_absorb: bool = True) -> Edit:
        """Blocks that hold nothing before the place are not opened at all."""
        count = self._count_opened_at(start) if may_absorb else 0
        groups = [[closer for _, closer in self._left[count:]], [opener for opener, _ in self._entered]]
        if count:
            return self._in_place_of(
                (self._layers[count - 1].opener[0], self._layers[0].opener[1]), groups, is_opener=True
            )
        return Seam(*self._before(start, groups))

    def leaving(self, end: int, may_absorb: bool = True) -> Edit:
        count = self._count_closed_at(end) if may_absorb else 0
        closers = [closer for _, closer in reversed(self._entered)]
        groups = [closers, [opener for opener, _ in reversed(self._left[count:])]]
        if count:
            return self._in_place_of(
                (self._layers[0].closer[0], self._layers[count - 1].closer_end), groups, is_opener=False
            )
        return Seam(*self._after(end, groups))

    def declaring_before(self, start: int, declaration: str, may_recede: bool = True) -> Edit:
        """A declaration in the other namespace, ahead of the blocks that start at a place."""
        count = self._count_opened_at(start) if may_recede else 0
        start = self._layers[count - 1].opener[0] if count else start
        return self._before(start, self._detour(declaration, count, start))

    def declaring_after(self, end: int, declaration: str, may_advance: bool = True) -> Edit:
        count = self._count_closed_at(end) if may_advance else 0
        end = self._layers[count - 1].closer_end if count else end
        return self._after(end, self._detour(declaration, count, end))

    def declaring_inside(self, start: int, declaration: str) -> Edit:
        """For a place that `entering` has put in the other namespace."""
        return self._before(start, [[_Line(_indent(self._text, start), declaration, declaration)]])

    def declaring_outside(self, end: int, declaration: str) -> Edit:
        """For a place at which `leaving` has come back."""
        return self._after(end, [[_Line(_indent(self._text, end), declaration, declaration)]])

    def _detour(self, declaration: str, count: int, position: int) -> list[list[_Line]]:
        left, entered = self._left[count:], self._entered
        line = _Line(_indent(self._text, position), declaration, declaration)
        inside = [*(opener for opener, _ in entered), line, *(closer for _, closer in reversed(entered))]
        return [[closer for _, closer in left], inside, [opener for opener, _ in reversed(left)]]

    def _count_opened_at(self, start: int) -> int:
        """Comments may stand in the innermost block, and only white space between the others."""
        for count, layer in enumerate(self._layers):
            end = layer.opener[1]
            if not is_blank(self._variant, end, start) or (count and self._text[end:start].strip()):
                return count
            start = layer.opener[0]
        return len(self._layers)

    def _count_closed_at(self, end: int) -> int:
        for count, layer in enumerate(self._layers):
            start = layer.closer[0]
            if not is_blank(self._variant, end, start) or (count and self._text[end:start].strip()):
                return count
            end = layer.closer_end
        return len(self._layers)

    def _before(self, start: int, groups: list[list[_Line]]) -> Edit:
        line = self._text.rfind("\n", 0, start) + 1
        if self._text[line:start].strip():
            return replace(start, start, "".join(f"{each.code} " for group in groups for each in group))
        above = self._text[self._text.rfind("\n", 0, max(line - 1, 0)) + 1 : line]
        gap = self._newline if line and not above.strip() else ""
        return replace(
            line, line, "".join(self._lines(group) + self._newline + gap for group in groups if group)
        )

    def _after(self, end: int, groups: list[list[_Line]]) -> Edit:
        rest, below = self._lines_after(end)
        if rest.strip():
            return self._within_line(end, end, "".join(f" {each.code}" for group in groups for each in group))
        gap = self._newline if below and not below.strip() else ""
        return replace(
            end, end, "".join(self._newline + gap + self._lines(group) for group in groups if group)
        )

    def _in_place_of(self, span: Span, groups: list[list[_Line]], is_opener: bool) -> Edit:
        start, end = span
        line, (rest, below) = self._text.rfind("\n", 0, start) + 1, self._lines_after(end)
        if rest.strip() or self._text[line:start].strip():
            code = " ".join(each.code for group in groups for each in group)
            return self._within_line(start, end if code else end + len(rest) - len(rest.lstrip(" ")), code)
        text = (self._newline * 2).join(self._lines(group) for group in groups if group)
        if text:
            return replace(line, end, text)
        # Of the blank lines on both sides of what goes, the one inside the block goes too.
        above = self._text.rfind("\n", 0, max(line - 1, 0)) + 1
        end += len(rest)
        if self._text[above:line].strip() or below.strip():
            return replace(line, end, "")
        return replace(line, end + len(below), "") if is_opener else replace(above, end, "")

    def _within_line(self, start: int, end: int, code: str) -> Edit:
        """A macro that stands for a brace must not run into the word beside it."""
        before = " " if is_word(code[:1]) and is_word(self._text[start - 1 : start]) else ""
        after = " " if code and is_word(f"_{code[-1]}") and is_word(self._text[end : end + 1]) else ""
        return replace(start, end, before + code + after)

    def _lines(self, group: list[_Line]) -> str:
        return self._newline.join(each.indent + each.commented for each in group)

    def _lines_after(self, position: int) -> tuple[str, str]:
        """The rest of a line and the next one, each with its line break."""
        text = self._text
        first = text.find("\n", position) + 1 or len(text)
        return text[position:first], text[first : text.find("\n", first) + 1 or len(text)]

    @property
    def _newline(self) -> str:
        return "\r\n" if self._lines_after(0)[0].endswith("\r\n") else "\n"


def _count_to_leave(variant: Variant, blocks: list[Block], namespace: FullName) -> int:
    """A namespace that is opened inside an unnamed one is not the one that other files know."""
    count = 0
    for number, block in enumerate(blocks[:-1], 1):
        is_shared = count == number - 1 > 0 and _opener(variant, block) == _opener(variant, blocks[count - 1])
        if is_shared or _is_unnamed(variant, block) or not starts_with(namespace, _scope(variant, block)):
            count = number
    return count


def _scope(variant: Variant, block: Block) -> FullName:
    return head_of(variant, block).scope or ()


def _is_unnamed(variant: Variant, block: Block) -> bool:
    return variant.previous_token(block.open)[0] == "namespace"


def _is_unnamed_by_macro(variant: Variant, block: Block) -> bool:
    """The macro cannot be repeated in the new namespace, where the code must stay private to its unit."""
    return variant.macro_heads.get(block.open, "").split() == ["namespace"]


def _layer_of(variant: Variant, block: Block) -> _Layer:
    is_repeated = block.open not in variant.macro_heads and not head_of(variant, block).names
    first, last = _uninterrupted(variant, block)
    if variant.source.code[last.close : last.close + 1] == "}":
        closer_end = closer_of(variant, last)[1]
        return _Layer(_opener(variant, first), (last.close, last.close + 1), closer_end, is_repeated)
    closer = _macro_use(variant, last.close)
    return _Layer(_opener(variant, first), closer, closer[1], is_repeated)


def _uninterrupted(variant: Variant, block: Block) -> tuple[Block, Block]:
    """The first and last of the blocks that are one in the builds without `#if X } namespace a { #endif`."""
    arms, parent = variant.source.conditionals.at, block.parent
    if parent is None or arms(block.open) == arms(block.close):
        return block, block
    blocks = list(inner_blocks(variant, parent.open + 1, parent.close))
    chains = [blocks[:1]]
    for before, after in pairwise(blocks):
        is_resumed = arms(before.open) != arms(before.close) == arms(after.open) != arms(after.close)
        if is_resumed and _opening_words(variant, before) == _opening_words(variant, after):
            chains[-1].append(after)
        else:
            chains.append([after])
    return next(((chain[0], chain[-1]) for chain in chains if block in chain), (block, block))


def _opening_words(variant: Variant, block: Block) -> list[str]:
    return variant.source.text[slice(*_opener(variant, block))].split()


def _opener(variant: Variant, block: Block) -> Span:
    if block.open in variant.macro_heads:
        return _macro_use(variant, block.open)
    return head_of(variant, block).start, block.open + 1


def _macro_use(variant: Variant, brace: int) -> Span:
    """The use of a macro that a brace of the variant stands for."""
    plain = Variant(variant.source, variant.source.code)
    word, start = plain.previous_token(min(brace + 1, len(plain.code)))
    end = start + len(plain.next_token(start)[0]) if is_word(word) else start
    bracket, opening = plain.next_token(end)
    return start, plain.closing(opening) + 1 if bracket == "(" else end


def _can_be_repeated(variant: Variant, layers: list[_Layer], position: int) -> bool:
    """Each must be there in all builds that have the place, and pair one opener with one closer."""
    arms = variant.source.conditionals.at
    spans = [span for layer in layers for span in (layer.opener, layer.closer)]
    return len(set(spans)) == len(spans) and all(
        start < end and arms(position)[: len(arms(start))] == arms(start) == arms(end - 1)
        for start, end in spans
    )


def _style_of(variant: Variant, blocks: list[Block]) -> Style:
    named = (b for b in blocks[:-1] if b.open not in variant.macro_heads and head_of(variant, b).names)
    return Style(variant, next(named, None))


def _indent(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _lines_of(text: str, layer: _Layer) -> tuple[_Line, _Line]:
    indent, opener = _indent(text, layer.opener[0]), text[slice(*layer.opener)]
    closer = _Line(indent, text[slice(*layer.closer)], text[layer.closer[0] : layer.closer_end])
    return _Line(indent, opener, opener), closer
