"""What the root gives a template parameter, in all the places that name its template."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import FOUND_BY_ARGUMENTS
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.declarators import CLASSES, Declarator, declarator_of, declarators_in, last_word
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.calls import candidates_in
from kpsmigrate.cpp.types.class_heads import class_parameters
from kpsmigrate.cpp.types.holes import parameter_named
from kpsmigrate.cpp.types.model import (
    UNBOUND,
    UNKNOWN,
    Bound,
    Function,
    Pack,
    Parameter,
    Record,
    Type,
    either,
)
from kpsmigrate.cpp.types.pasted_words import is_pasted
from kpsmigrate.cpp.types.shapes import (
    NAMES,
    name_through,
    parameters_in,
    parts_of,
    readable_at,
    template_parameters,
)

if TYPE_CHECKING:
    from kpsmigrate.cpp.types.inference import Types

_MAX_FILES = 200  # a template that more of them name is given too many types to be worth following
_MAX_SEARCHES = 2  # one inside another
_CALLED_BY_LIBRARY = ("push_back", "push_front", "insert", "emplace_back", "construct", "destroy", "format")
_ARGUMENTS: Memo[int, Type] = Memo()


class Instantiations:
    def __init__(self, types: Types) -> None:
        self._types = types

    def arguments_for(self, parameter: Parameter) -> Type:
        """Unknown if the root has no instantiation, or one that cannot be followed."""
        known = parameter.variant.memos[_ARGUMENTS]
        if parameter.position not in known:
            search = partial(
                self._types.guarded, parameter, lambda: _up_to_unknown(self._given(parameter)), UNKNOWN
            )
            if found := self._types.nested("instantiations", _MAX_SEARCHES, search):
                known[parameter.position] = found
        return known.get(parameter.position, UNKNOWN)

    def _given(self, parameter: Parameter) -> Iterator[Type]:
        word = node_at(parameter.variant, parameter.position)
        head = word and next((each for each in word.ancestors() if each.type == "template_declaration"), None)
        if not head or not word:
            return
        declared = head
        while declared.type in ("template_declaration", "friend_declaration"):
            declared = declared.children[-1]
        declarator = next(declarators_in(declared), None)
        name = declarator.name if declarator else declared.field("name")
        if name and (of_class := self._as_class_parameter(name, word)):
            yield from of_class
        elif declarator and declarator.function:
            yield from self._to_function(declarator, parameter)
        elif name and declared.type in CLASSES and (body := declared.field("body")):
            yield from self._to_class(
                last_word(name), Record(name.variant, name.variant.block_at(body.start + 1)), parameter
            )

    def _as_class_parameter(self, name: Node, word: Node) -> list[Type]:
        """The `T` of `template <class T> void A<T>::f()` is that of `A`."""
        types, parts = self._types, parts_of(name)
        for count, (_, listed, _) in enumerate(parts[:-1], 1):
            if listed and word.text in word_set(listed.text):
                owners = types.options(types.names.qualifier_of(name, parts[: count + 1], UNBOUND))
                return [_parameter_of(owner, word) for owner in owners]
        return []

    def _to_class(self, name: Node, record: Record, parameter: Parameter) -> Iterator[Type]:
        types = self._types
        for word in self._mentions(name):
            if word is None:
                yield UNKNOWN
                continue
            whole, parts = name_through(word)
            if _only_declares(whole):
                continue
            for each in types.names.of_node(whole, UNBOUND, True, parts):
                for option in types.options(types.names.as_type(each, word.variant), keep_parameters=True):
                    if isinstance(option, Record) and option.body is record.body:
                        yield option.bound.argument_for(parameter)
                    elif not isinstance(option, Record) and not each.entity.declaration:
                        yield UNKNOWN

    def _to_function(self, declarator: Declarator, parameter: Parameter) -> Iterator[Type]:
        """A call that may mean another declaration of it, or an overload that is like it, counts too."""
        types, own = self._types, template_parameters(declarator.owner)
        number = next(
            (n for n, each in enumerate(own) if each.name and parameter_named(each.name) == parameter), None
        )
        name = last_word(declarator.name)
        is_free = head_of(name.variant, name.variant.block_at(name.start)).kind is BlockKind.NAMESPACE
        is_called_unnamed = name.type == "operator_name" or name.text in (
            FOUND_BY_ARGUMENTS if is_free else _CALLED_BY_LIBRARY
        )
        if number is None or is_called_unnamed or not declarator.type:
            yield UNKNOWN
            return
        for word in self._mentions(name):
            if word and declarator_of(word) and not _is_instantiation(word):
                continue
            found, call = types.members.at(word) if word else ([], None)
            arguments = types.calls.arguments_of(call, UNBOUND) if call else [Pack((UNKNOWN,))]
            if call and (callee := call.field("function")) and callee.type in NAMES:
                found = types.callees.of_name(callee, arguments, UNBOUND)
            if not found or not all(each.entity.is_known for each in found):
                yield UNKNOWN
            candidates = candidates_in(found)
            for candidate in types.overloads.choose(candidates, arguments) if call else candidates:
                theirs = template_parameters(candidate.declarator.owner)
                if len(theirs) == len(own) and _may_be_same(candidate.declarator, declarator):
                    key = theirs[number].name
                    bound = types.calls.bound_for(candidate, arguments)
                    yield bound.argument_for(parameter_named(key)) if key else UNKNOWN

    def _mentions(self, name: Node) -> Iterator[Node | None]:
        """None for one that cannot be read."""
        code, word = name.variant.source.codebase, name.text
        paths = code.files_naming([word])[word]
        is_given = name.variant.macro and name.variant.macro.has_parameter(word)
        if len(paths) > _MAX_FILES or is_given or is_pasted(code, word):
            yield None
            return
        for source in map(code.source_file, paths):
            for variant, position in source.code_places(word):
                if self._types.is_exhausted:
                    yield None
                elif not _declares_other(variant, position, word):
                    yield readable_at(variant, position)

    def given_to_lambda(self, parameter: Node, bound: Bound) -> Type:
        """An `auto` parameter is known where the lambda goes straight to a parameter of a function type."""
        types = self._types
        listed, _, function, arguments, call = (*parameter.ancestors(), None, None, None, None, None)[:5]
        if not listed or not function or not arguments or not call or function.type != "lambda_expression":
            return UNKNOWN
        results: list[Type] = []
        for candidate in types.calls.candidates_of(call, bound):
            given = types.calls.arguments_of(call, bound)
            taker = types.declared.of_declarator(
                candidate.declarator, types.calls.bound_for(candidate, given)
            )
            taken = _nth(taker, arguments.children.index(function))
            results += (_nth(each, listed.children.index(parameter)) for each in types.options(taken))
        return either(results)


def _nth(function: Type, number: int) -> Type:
    parameters = function.parameters if isinstance(function, Function) else ()
    return parameters[number] if number < len(parameters) else UNKNOWN


def _up_to_unknown(types: Iterator[Type]) -> Type:
    found: list[Type] = []
    for each in types:
        if each is UNKNOWN:
            return UNKNOWN
        found += each.items if isinstance(each, Pack) else [each]
    return either(found)


def _parameter_of(owner: Type, word: Node) -> Type:
    """The class's parameter that stands at the same place in its list as a word does in another."""
    own = next(each for each in word.ancestors() if each.type == "template_parameter_list").children
    parameters = class_parameters(owner.variant, owner.body) if isinstance(owner, Record) else []
    number = sum(each.end <= word.start for each in own)
    name = parameters[number].name if len(parameters) == len(own) else None
    return parameter_named(name) if name else UNKNOWN


def _only_declares(name: Node) -> bool:
    """As the head of a class does, a friend declaration, a constructor and a destructor."""
    holder = name.parent
    if holder and holder.type in CLASSES:
        outer = holder.parent
        is_used = outer and (
            outer.type in ("template_instantiation", "type_descriptor") or outer.field("declarator")
        )
        return not is_used
    is_special = holder is not None and holder.type in (
        "destructor_name",
        "friend_declaration",
        "field_initializer",
        "using_declaration",
    )
    return is_special or declarator_of(last_word(name)) is not None


def _declares_other(variant: Variant, position: int, word: str) -> bool:
    declared = declarations_of(variant, word).by_position.get(position)
    return declared is not None and declared.kind is not Kind.SPECIALISATION


def _is_instantiation(word: Node) -> bool:
    declarator = declarator_of(word)
    return declarator is not None and declarator.owner.type == "template_instantiation"


def _may_be_same(one: Declarator, other: Declarator) -> bool:
    """Two definitions are one only where two variants of a file have read the same text."""
    if one.owner.type == other.owner.type == "function_definition":
        return len({(each.name.start, each.name.variant.source) for each in (one, other)}) == 1
    return len({each.function and len(parameters_in(each.function)) for each in (one, other)}) == 1
