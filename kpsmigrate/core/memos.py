"""Results that are kept with the object they were worked out for, and are freed with it."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any, Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """Names one table, and gives it its types. The module that fills the table makes it."""


class Memos(defaultdict[Any, Any]):
    """An object's tables."""

    def __init__(self) -> None:
        super().__init__(dict)

    if TYPE_CHECKING:

        def __getitem__(self, memo: Memo[Key, Value]) -> dict[Key, Value]: ...
