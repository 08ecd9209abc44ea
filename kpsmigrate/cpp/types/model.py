"""What a type is. Only its outermost layer is ever worked out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.syntax.declarators import Declarator
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.nodes import Node


class Type:
    __slots__ = ()


UNKNOWN = Type()
FOREIGN = Type()  # one of which nothing is known but that another library made it from its own types


class Expansion(NamedTuple):
    """One use of a macro."""

    macro: Macro
    variant: Variant
    position: int  # of its name
    setting: Bound


@dataclass(frozen=True, slots=True)
class Bound:
    """What template parameters and macro parameters stand for. The others stand for all that they can."""

    # Arguments hold bindings of their own, so hashing or comparing them afresh would take exponential time.
    _hash: int = field(init=False, repr=False)
    arguments: tuple[tuple[Parameter, Type], ...] = ()
    expansion: Expansion | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash((self.arguments, self.expansion)))

    def __hash__(self) -> int:
        return self._hash

    def argument_for(self, parameter: Parameter) -> Type:
        return next((given for each, given in self.arguments if each == parameter), parameter)

    def binding(self, pairs: Iterable[tuple[Parameter, Type]]) -> Bound:
        return Bound((*pairs, *self.arguments), self.expansion)

    def expansion_of(self, variant: Variant) -> Expansion | None:
        return self.expansion if self.expansion and self.expansion.macro is variant.macro else None


UNBOUND = Bound()


@dataclass(frozen=True, slots=True)
class Builtin(Type):
    name: str  # empty where it is only known to be some number


@dataclass(frozen=True, slots=True)
class Constant(Type):
    """A template argument that is a value."""

    text: str


@dataclass(frozen=True, slots=True)
class Pointer(Type):
    to: Type
    is_array: bool = False
    has_length: bool = False


@dataclass(frozen=True, slots=True)
class Qualified(Type):
    to: Type
    mark: str | None  # `const`, `volatile`, `&` or `&&`. None may add or remove any of them


@dataclass(frozen=True, slots=True)
class Function(Type):
    result: Type
    parameters: tuple[Type, ...] = ()
    suffix: str = ""  # what follows the parameters, such as `noexcept`


@dataclass(frozen=True, slots=True)
class Record(Type):
    """A class, union or enum, with its definition."""

    variant: Variant
    body: Block
    bound: Bound = UNBOUND
    arguments: tuple[Type, ...] = ()  # those of its primary template

    @property
    def name(self) -> FullName | None:
        """None for a local class, and for one that has no name."""
        return head_of(self.variant, self.body).scope

    @property
    def is_enum(self) -> bool:
        return head_of(self.variant, self.body).kind is BlockKind.ENUM

    def is_same_class(self, other: Record) -> bool:
        return self.body is other.body or (self.name is not None and self.name == other.name)


@dataclass(frozen=True, slots=True)
class Undefined(Type):
    """A class that is only named. It is a library's, or in a file that the build makes."""

    names: tuple[FullName, ...]
    arguments: tuple[Type, ...]
    variant: Variant = field(compare=False)  # where it is named
    is_tag: bool = False

    @property
    def is_standard(self) -> bool:
        return bool(self.names) and self.names[-1][0] == "std"


@dataclass(frozen=True, slots=True)
class Parameter(Type):
    """Of a template."""

    variant: Variant
    position: int

    @property
    def name(self) -> str:
        return self.variant.next_token(self.position)[0]


@dataclass(frozen=True, slots=True)
class Hole(Type):
    """A parameter whose argument is being deduced."""

    parameter: Parameter


@dataclass(frozen=True, slots=True)
class Pack(Type):
    items: tuple[Type, ...]


@dataclass(frozen=True, slots=True)
class Either(Type):
    """Overloads, `#if` arms, expansions and instantiations can each give another type."""

    options: tuple[Type, ...]


@dataclass(frozen=True, slots=True)
class Written(Type):
    """A type's name that has not been looked up yet."""

    node: Node
    bound: Bound


@dataclass(frozen=True, slots=True)
class Later(Type):
    work_out: Callable[[], Type]


@dataclass(frozen=True, slots=True)
class Argument(Later):
    """The type of one that a call is given."""

    node: Node
    bound: Bound


NUMBER = Builtin("")
BOOL = Builtin("bool")
NULL = Builtin("nullptr_t")
ZERO = Builtin("int")  # which a pointer takes too, so it is told from other numbers by its identity


class Entity(NamedTuple):
    """One thing that a name stands for."""

    declaration: Declaration | None
    bound: Bound = UNBOUND
    owner: Type | None = None  # the class that it is a member of
    names: tuple[FullName, ...] = ()  # its own comes last
    type: Type | None = None  # for one with no declaration, such as a macro's argument
    is_type: bool = False  # whether it is that type, and not a value of it

    @property
    def declarator(self) -> Declarator | None:
        return self.declaration.declarator if self.declaration else None

    @property
    def is_known(self) -> bool:
        return self.declaration is not None or self.type is not None


UNKNOWN_ENTITY = Entity(None, owner=UNKNOWN)


def is_scalar(option: Type) -> bool:
    if isinstance(option, Pointer):
        return not option.is_array
    return isinstance(option, Builtin) or (isinstance(option, Record) and option.is_enum)


def requalified(type_: Type) -> Type:
    """The type with qualifiers that are not known."""
    return type_ if type_ is UNKNOWN else Qualified(type_.to if isinstance(type_, Qualified) else type_, None)


def either(types: Iterable[Type]) -> Type:
    """Unknown if there is none."""
    given = tuple(types)
    if len(given) == 1:
        return given[0]
    nested = (each.options if isinstance(each, Either) else (each,) for each in given)
    options = tuple(dict.fromkeys(option for group in nested for option in group))
    return Either(options) if len(options) > 1 else next(iter(options), UNKNOWN)
