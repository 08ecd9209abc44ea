"""Migrate C++ and CUDA source trees, and prove that the kernels did not change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kpsmigrate.core.errors import UserError
    from kpsmigrate.core.outcomes import Finding
    from kpsmigrate.core.plan import FileResult, HeldChange, Plan, PlannedEdit
    from kpsmigrate.migration import Migration, open_migration
    from kpsmigrate.writing.undoing import undo

__version__ = "0.1.0"
__all__ = [
    "FileResult",
    "Finding",
    "HeldChange",
    "Migration",
    "Plan",
    "PlannedEdit",
    "UserError",
    "open_migration",
    "undo",
]

_HOMES = ("core.errors", "core.outcomes", "core.plan", "migration", "writing.undoing")


def __getattr__(name: str) -> Any:
    """The engine loads on first use, so that `--help` and completion do not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
