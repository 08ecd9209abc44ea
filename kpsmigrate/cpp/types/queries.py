"""What is asked of names, and what is answered."""

from __future__ import annotations

from typing import NamedTuple

from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import TYPES
from kpsmigrate.cpp.types.model import UNKNOWN_ENTITY, Bound, Entity, Type


class Part(NamedTuple):
    word: str
    arguments: tuple[Type, ...] | None = None


class Query(NamedTuple):
    """A name, and the place from which it is looked up."""

    variant: Variant
    position: int
    bound: Bound
    parts: tuple[Part, ...]
    rooted: bool = False
    wants_type: bool = False

    @property
    def is_scope(self) -> bool:
        """Whether no variable or function can hide its first word."""
        return self.wants_type or len(self.parts) > 1


class Found(NamedTuple):
    entity: Entity
    arguments: tuple[Type, ...] | None  # those that the name gives it
    scope: Type | None = None  # the class in which it was looked up


def is_type(entity: Entity) -> bool:
    return entity.is_type or (entity.declaration is not None and entity.declaration.kind in TYPES)


NOT_KNOWN = [Found(UNKNOWN_ENTITY, None)]
