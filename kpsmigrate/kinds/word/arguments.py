"""Words that only macros give a meaning to, as the `verbose` of `DEFINE_bool(verbose, ...)`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Outcome
from kpsmigrate.core.reasons import Reason
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_arguments import Use, call_around
from kpsmigrate.cpp.semantics.macro_reach import reach_of
from kpsmigrate.cpp.semantics.pasting import ways_to_paste
from kpsmigrate.cpp.syntax.heads import namespace_block
from kpsmigrate.cpp.syntax.names import name_ending_at
from kpsmigrate.kinds.base import outside_paths
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.word.rule import WordRule
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.workspace.words import WordFinder

_NO_NAME = {Use.PASTED, Use.STRING}


class Place(NamedTuple):
    variant: Variant
    position: int
    word: str

    @property
    def uses(self) -> set[Use]:
        """What macros do with it, if it is a whole argument. One from outside the root may paste it."""
        variant, position, end = self.variant, self.position, self.position + len(self.word)
        code, call = variant.source.codebase, call_around(variant, position)
        is_whole = variant.previous_token(position)[0] in ("(", ",") and variant.next_token(end)[0] in (
            ",",
            ")",
        )
        if not (call and is_whole) or (variant.macro and variant.macro.has_parameter(self.word)):
            return set()
        if call.name in code.macros:
            return {role.use for role in code.arguments.roles(variant, position, end)}
        block = variant.block_at(position)
        is_macro = namespace_block(variant, block) is block and call.name.partition("_")[0].isupper()
        return {Use.PASTED} if is_macro and not (variant.macro or self.is_declared) else set()

    @property
    def is_spelling(self) -> bool:
        """Whether it is an argument that names nothing by itself."""
        uses = self.uses
        if Use.PASTED in uses and not self.is_declared:  # it may be handed on to a macro that is unknown
            uses.discard(Use.PLAIN)
        return bool(uses) and uses <= _NO_NAME

    @property
    def is_declared(self) -> bool:
        variant, code = self.variant, self.variant.source.codebase
        name = name_ending_at(variant, self.position, self.word)
        if self.word in code.macros or self.position in declarations_of(variant, self.word).by_position:
            return True
        return any(each.declaration for each in code.lookup.resolve(variant, name.start, name.spelling))

    def makes(self, name: str) -> bool:
        """Whether the macro around it pastes a name from it."""
        variant, call = self.variant, call_around(self.variant, self.position)
        assert call
        macros = [
            inner
            for each in variant.source.codebase.macros.definitions(call.name)
            for inner in reach_of(each).macros
        ]
        ways = [way for macro in macros for way in ways_to_paste(macro, name) if self.word in way]
        texts = (
            variant.code[call.opening : variant.closing(call.opening)],
            *(each.body.code for each in macros),
        )
        return bool(ways) and any(map(word_set(" ".join(texts)).issuperset, ways))


def places_of(code: Codebase, word: str) -> Iterator[Place]:
    for source in map(code.source_file, code.files_naming([word])[word]):
        for offset in source.offsets_of(word):
            for variant in source.variants_at(offset)[:1]:
                if variant.code.startswith(word, offset - variant.base):
                    yield Place(variant, offset - variant.base, word)


def in_arguments(context: Context, rule: WordRule) -> Iterator[Outcome]:
    """The arguments, and the names that are pasted from them, are one change across the root."""
    for outcome in _Respelling(context.code, rule).outcomes():
        if context.may_change(outcome.path, rule):
            yield outcome._replace(ends=Ending.IN_ROOT)
        elif outcome.path in context.tree:
            yield outside_paths(*outcome[:3])


class _Respelling:
    def __init__(self, code: Codebase, rule: WordRule) -> None:
        self._code, self._rule = code, rule

    def outcomes(self) -> Iterator[Outcome]:
        old, new = self._rule.old, self._rule.new
        places = list(places_of(self._code, old))
        arguments = [place for place in places if place.is_spelling]
        yield from (self._change(place, new) for place in arguments)
        for place in places if arguments else ():
            if Use.PASTED in place.uses and not place.is_spelling:
                yield self._doubt(
                    place, "macro-argument", "The macro pastes this, and uses it as a name too."
                )
        pasted = [place for place in arguments if Use.PASTED in place.uses]
        for name in _longer_words(self._code.tree, old) if pasted else ():
            if any(place.makes(name) for place in pasted):
                yield from self._follow(name)
            elif not (old in new and new in name):
                yield from self._may_be_made(name)

    def _follow(self, name: str) -> Iterator[Outcome]:
        code, new = self._code, name.replace(self._rule.old, self._rule.new)
        is_taken = new in code.macros or code.index(new).everywhere(code.visibility.everything)
        for place in places_of(self._code, name):
            if is_taken or name.count(self._rule.old) > 1:
                yield self._doubt(
                    place, "name-clash", f"This is pasted from the word, and cannot become {new}."
                )
            else:
                yield self._change(place, new)

    def _may_be_made(self, name: str) -> Iterator[Diagnostic]:
        """Such as `FLAGS_verbose`, where the root does not define the macro."""
        old, macros = self._rule.old, self._code.macros
        is_made_otherwise = any(any(ways_to_paste(macro, name)) for macro in macros.pasting(name))
        for place in (
            places_of(self._code, name) if name.endswith(f"_{old}") and not is_made_otherwise else ()
        ):
            written = name_ending_at(*place)
            if not (
                place.uses
                or written.is_member_access
                or written.spelling.words[0] == "std"
                or place.is_declared
            ):
                yield self._doubt(place, "token-paste", f"A macro may paste this from `{old}`.")

    def _change(self, place: Place, new: str) -> Change:
        start = place.variant.base + place.position
        return Change(
            self._rule.id, place.variant.source.path, start, (replace(start, start + len(place.word), new),)
        )

    def _doubt(self, place: Place, code: Reason, fact: str) -> Diagnostic:
        path, offset = place.variant.source.path, place.variant.base + place.position
        return Diagnostic(
            self._rule.id, path, offset, code, f"{fact} Edit it by hand, or add a skip comment."
        )


def _longer_words(tree: SourceTree, word: str) -> list[str]:
    pattern = re.compile(rf"\b\w*{re.escape(word)}\w*", re.ASCII)
    holders = tree.gather(WordFinder([word]).query, tree.sources)
    return sorted(
        {each for path in holders for each in pattern.findall(tree.read(path).decode("latin-1"))} - {word}
    )
