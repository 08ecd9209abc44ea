"""Declarations, name lookup and types."""
