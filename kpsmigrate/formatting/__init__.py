"""Reflowing changed lines with the user's clang-format."""

from kpsmigrate.formatting.reflowing import reflow

__all__ = ["reflow"]
