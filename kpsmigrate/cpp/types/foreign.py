"""Telling that a type is another library's, and so is none of the root's classes and derives from none."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of, unparsed_in
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.types.macro_globals import may_be_type_by_macro
from kpsmigrate.cpp.types.model import (
    FOREIGN,
    UNKNOWN,
    Builtin,
    Constant,
    Pack,
    Pointer,
    Record,
    Type,
    Undefined,
)
from kpsmigrate.cpp.types.standard import description
from kpsmigrate.workspace.words import WordFinder

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_MAX_PARTS = 50
_LACKS_HEADERS: Memo[None, bool] = Memo()


class Foreign:
    def __init__(self, types: Types) -> None:
        self._types = types
        self._is_declared = cache(self._find_is_declared)
        self._is_in_template = cache(self._find_is_in_template)

    def made_from(self, *given: Type) -> Type:
        """What a library returns. It can hand the root's classes back only if it was given one."""
        pending = list(given)
        for type_ in pending:
            for each in self._types.options(type_, keep_parameters=True):
                if isinstance(each, Record) and each.variant.source is description():
                    pending += each.arguments
                elif isinstance(each, Pointer | Pack):
                    pending += each.items if isinstance(each, Pack) else [each.to]
                elif isinstance(each, Undefined) and self._is_outside(each):
                    pending += each.arguments
                elif isinstance(each, Constant) and not set(each.text).isdisjoint("&[("):
                    return UNKNOWN  # a function, an object or a lambda of the root
                elif each is not FOREIGN and not isinstance(each, Builtin | Constant):
                    return UNKNOWN
            if len(pending) > _MAX_PARTS:
                return UNKNOWN
        return FOREIGN

    def called(self, name: Undefined, arguments: Sequence[Type]) -> Type:
        """A bare word may be a macro, or a function of the root that lookup has missed."""
        return self.made_from(name, *arguments) if len(name.names[-1]) > 1 else UNKNOWN

    def is_foreign(self, type_: Type) -> bool:
        """A template of a library may derive from its argument, as a mock's wrapper does.

        No class of `std` does, but an alias such as `decay_t` may name it.
        """
        if isinstance(type_, Undefined) and type_.is_standard and not type_.names[-1][-1].endswith("_t"):
            return True
        return self.made_from(type_) is FOREIGN

    def may_stand_in(self, type_: Type, user: Variant) -> bool:
        """Whether a C struct is defined only for some platforms, so that the others have their own."""
        if not isinstance(type_, Record) or not user.source.path.endswith(".c"):
            return False
        visibility, home = user.source.codebase.visibility, type_.variant
        is_read = visibility.closure(user.source.path, surely=True) & visibility.bit(home.source.path)
        return not is_read or bool(home.source.conditionals.at(home.base + type_.body.open))

    def _is_outside(self, type_: Undefined) -> bool:
        if not type_.names:
            return False
        name, source = type_.names[-1], type_.variant.source
        if type_.is_standard:
            return True
        if may_be_type_by_macro(type_.variant, name[0]):
            return False
        if type_.is_tag and source.path.endswith(".c"):
            return True
        is_opened = any(each.body for one in source.variants for each in declarations_of(one, name[0]).all)
        if is_opened or self._is_declared(name[:1]):
            return False
        if len(name) == 1 and (type_.variant.macro or unparsed_in(type_.variant, name[0])):
            return False
        if len(name) > 1 or not self._lacks_own_headers(source):
            return True
        return source.is_c(type_.variant.base) and not self._is_in_template(name[0])

    def _find_is_declared(self, name: FullName) -> bool:
        """In any scope, since a header may rely on a using-directive of its includer."""
        code = self._types.code
        return name[0] in code.macros or any(
            each.body or each.target or each.kind is Kind.ALIAS
            for each in code.index(name[0]).everywhere(code.visibility.headers)
        )

    def _find_is_in_template(self, word: str) -> bool:
        """Whether a header that the build makes from a file such as `api.h.in` may declare it."""
        tree = self._types.code.tree
        return bool(tree.gather(WordFinder([word]).naming, tree.templates))

    def _lacks_own_headers(self, source: SourceFile) -> bool:
        """Whether it reads a quoted include that is not there, which the build may generate."""
        known, code = source.memos[_LACKS_HEADERS], source.codebase
        if not known:
            paths = code.visibility.paths(code.visibility.closure(source.path))
            lines = (line for path in paths for line in code.includes.lines_of(path))
            known[None] = source.fragment or any(line.include.quoted and not line.file for line in lines)
        return known[None]
