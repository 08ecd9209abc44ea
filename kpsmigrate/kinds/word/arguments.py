"""Words that only macros give a meaning to, as the `verbose` of `DEFINE_bool(verbose, ...)`."""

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

_BY_UNKNOWN_MACRO = {Use.PASTED, Use.PLAIN}


class Place(NamedTuple):
    """A word in the code."""

    variant: Variant
    position: int
    word: str

    @property
    def offset(self) -> int:
        return self.variant.base + self.position

    @property
    def uses(self) -> set[Use]:
        """What macros do with it, if it is a whole argument."""
        variant, position, word = self
        code, call = variant.source.codebase, call_around(variant, position)
        before, after = variant.previous_token(position)[0], variant.next_token(position + len(word))[0]
        if not call or before not in ("(", ",") or after not in (",", ")"):
            return set()
        if variant.macro and variant.macro.has_parameter(word):
            return set()
        if call.name in code.macros:
            return {role.use for role in code.arguments.roles(variant, position, position + len(word))}
        block = variant.block_at(position)
        is_in_namespace = not variant.macro and namespace_block(variant, block) is block
        return _BY_UNKNOWN_MACRO if is_in_namespace and call.name.partition("_")[0].isupper() else set()

    @property
    def is_spelling(self) -> bool:
        """Whether it is an argument that names nothing by itself. An unknown macro may be handed it."""
        uses = self.uses
        if Use.PASTED in uses and not self.is_declared:
            uses = uses - {Use.PLAIN}
        return bool(uses) and uses <= {Use.PASTED, Use.STRING}

    @property
    def is_declared(self) -> bool:
        variant, position, word = self
        code, name = variant.source.codebase, name_ending_at(variant, position, word)
        if word in code.macros or position in declarations_of(variant, word).by_position:
            return True
        return any(each.declaration for each in code.lookup.resolve(variant, name.start, name.spelling))

    @property
    def is_unexplained(self) -> bool:
        """Whether only a macro, or a library, can have declared what it names."""
        name = name_ending_at(*self)
        return not (self.uses or name.is_member_access or name.spelling.words[0] == "std" or self.is_declared)

    def makes(self, name: str) -> bool:
        """Whether the macro around it pastes a name from it."""
        variant, call = self.variant, call_around(self.variant, self.position)
        assert call
        called = variant.source.codebase.macros.definitions(call.name)
        macros = [inner for each in called for inner in reach_of(each).macros]
        ways = [way for macro in macros for way in ways_to_paste(macro, name) if self.word in way]
        arguments = variant.code[call.opening : variant.closing(call.opening)]
        texts = (arguments, *(each.body.code for each in macros))
        return any(word_set(" ".join(texts)).issuperset(way) for way in ways)


def places_of(code: Codebase, word: str) -> Iterator[Place]:
    for source in map(code.source_file, code.files_naming([word])[word]):
        yield from (Place(*place, word) for place in source.code_places(word))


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
        pasted = [place for place in arguments if Use.PASTED in place.uses]
        if not pasted:
            return
        may_be_declared = any(Use.PLAIN in place.uses for place in pasted)
        for place in (place for place in places if place not in arguments):
            if Use.PASTED in place.uses or (may_be_declared and place.is_unexplained):
                yield self._doubt(place, "macro-argument", "A macro may use this word as a name too.")
        for name in _longer_words(self._code.tree, old):
            if any(place.makes(name) for place in pasted):
                yield from self._follow(name)
            elif self._may_come_from_outside(name):
                unexplained = (place for place in places_of(self._code, name) if place.is_unexplained)
                fact = f"A macro may paste this from `{old}`."
                yield from (self._doubt(place, "token-paste", fact) for place in unexplained)

    def _follow(self, name: str) -> Iterator[Outcome]:
        code, new = self._code, name.replace(self._rule.old, self._rule.new)
        is_taken = new in code.macros or code.index(new).everywhere(code.visibility.everything)
        fact = f"This is pasted from the word, and cannot become {new}."
        for place in places_of(code, name):
            is_unclear = is_taken or name.count(self._rule.old) > 1
            yield self._doubt(place, "name-clash", fact) if is_unclear else self._change(place, new)

    def _may_come_from_outside(self, name: str) -> bool:
        """As `FLAGS_verbose` does, where the root does not define the macro."""
        is_new = name.endswith(self._rule.new) and self._rule.new.endswith(self._rule.old)
        ways = (way for macro in self._code.macros.pasting(name) for way in ways_to_paste(macro, name))
        return name.endswith(f"_{self._rule.old}") and not is_new and not any(ways)

    def _change(self, place: Place, new: str) -> Change:
        edit = replace(place.offset, place.offset + len(place.word), new)
        return Change(self._rule.id, place.variant.source.path, place.offset, (edit,))

    def _doubt(self, place: Place, code: Reason, fact: str) -> Diagnostic:
        message = f"{fact} Edit it by hand, or add a skip comment."
        return Diagnostic(self._rule.id, place.variant.source.path, place.offset, code, message)


def _longer_words(tree: SourceTree, word: str) -> list[str]:
    holders = tree.gather(WordFinder([word]).query, tree.sources)
    words = (each for path in holders for each in word_set(tree.read(path).decode("latin-1")))
    return sorted({each for each in words if word in each} - {word})
