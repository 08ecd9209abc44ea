"""Reflowing changed lines with the user's clang-format."""

from kpsmigrate.formatting.include_order import with_safe_includes
from kpsmigrate.formatting.reflowing import reflow

__all__ = ["reflow", "with_safe_includes"]
