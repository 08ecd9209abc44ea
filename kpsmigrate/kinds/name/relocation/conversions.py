"""The types that a class converts to. A function that takes one may still be found through the class."""

from collections.abc import Container, Iterator
from functools import cache

from kpsmigrate.cpp.preprocess.lexer import whole_word, word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.associated import parameter_bindings
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import FullName

_ARITHMETIC = word_set("bool char short int long signed unsigned float double size_t")


class Conversions:
    def __init__(self, declarations: list[Declaration], names: Container[FullName], files: FileSet) -> None:
        """`names` are those of the class and its aliases, and `files` those that may use it."""
        self._code, self._names, self._files = declarations[0].variant.source.codebase, names, files
        self._bases: set[FullName] = set()
        self._targets: set[str] = {"void"}  # the words in the other types, such as `void*`
        for each in declarations:
            bases = self._code.lookup.qualified.ancestors(each.variant, each.body) if each.body else []
            self._bases.update(name for base in bases for name in base.alias_chain)
            self._targets.update(_converted_words(each))
        if self._targets & _ARITHMETIC:
            self._targets |= _ARITHMETIC
        self.lead_to = cache(self._find_leads_to)

    def are_taken_by(self, variant: Variant, position: int) -> bool:
        """For the function that is named at a position."""
        opening = variant.code.find("(", position)
        if self._targets & word_set(variant.code[opening : variant.closing(opening)]):
            return True
        names = (name for each in parameter_bindings(variant, position) for name in each.alias_chain)
        return any(name in self._bases or self.lead_to(name) for name in names)

    def _find_leads_to(self, name: FullName) -> bool:
        """Whether a conversion function or a constructor makes another class from this one."""
        return name[-1] in self._targets or any(
            own in self._names
            for declared in self._code.index(name[-1]).members(name[:-1], self._files)
            for position in converting_constructors(declared)
            for each in parameter_bindings(declared.variant, position)
            for own in each.alias_chain
        )


def _converted_words(declared: Declaration) -> Iterator[str]:
    variant, body = declared.variant, declared.body
    if body and head_of(variant, body).leaks:  # an unscoped enum
        yield "int"
    for keyword in whole_word("operator").finditer(variant.code, body.open, body.close) if body else ():
        if variant.block_at(keyword.start()) is body and not _is_explicit(variant, keyword.start()):
            words = word_set(variant.code[keyword.end() : variant.code.find("(", keyword.end())])
            yield from words - {"const", "std"}


def _is_explicit(variant: Variant, position: int) -> bool:
    return "explicit" in word_set(variant.code[variant.statement_start(position) : position])


def converting_constructors(declared: Declaration) -> Iterator[int]:
    variant, body = declared.variant, declared.body
    for match in whole_word(declared.name).finditer(variant.code, body.open, body.close) if body else ():
        position = match.start()
        is_constructor = variant.next_token(match.end())[0] == "(" and variant.block_at(position) is body
        if is_constructor and not _is_explicit(variant, position):
            yield position
