"""Inferring rules. Examples are aligned, their differences suggest drafts, and the engine tries each draft."""
