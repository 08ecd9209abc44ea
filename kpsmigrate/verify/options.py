"""What users choose about a verification."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeVar

from kpsmigrate.core.errors import UserError

DEFAULT_ARCHITECTURES = ("sm_80", "sm_90", "sm_120")

Item = TypeVar("Item")
Progress = Callable[[str, int, int], None]  # the stage, the work done and the work in all


class GpuUse(StrEnum):
    AUTO = "auto"
    REQUIRE = "require"
    OFF = "off"


class Shard(NamedTuple):
    number: int = 1
    total: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise UserError(f"--shard: {text!r} is not I/N with I from 1 to N. Write, for instance, 2/8.")
        return cls(int(match[1]), int(match[2]))

    def split(self, items: list[Item]) -> tuple[list[Item], list[Item]]:
        """This shard's items, and those of the others."""
        own = slice(self.number - 1, None, self.total)
        others = items.copy()
        del others[own]
        return items[own], others


class Options(NamedTuple):
    architectures: tuple[str, ...] = DEFAULT_ARCHITECTURES
    gpu: GpuUse = GpuUse.AUTO
    shard: Shard = Shard()
    strict: bool = False  # whether other line numbers or names, and repairs, are unproven
    jobs: int = 0
    progress: Progress | None = None


def read_options(
    architectures: Sequence[str], gpu: GpuUse, strict: bool, jobs: int, shard: str = "1/1"
) -> Options:
    chosen = tuple(map(_parse_architecture, architectures)) or DEFAULT_ARCHITECTURES
    return Options(chosen, gpu, Shard.parse(shard), strict, jobs)


def _parse_architecture(text: str) -> str:
    match = re.fullmatch(r"(?:sm_)?([0-9]{2,3}[af]?)", text)
    if not match:
        raise UserError(f"--arch: {text!r} is no architecture. Write, for instance, sm_90.")
    return f"sm_{match[1]}"
