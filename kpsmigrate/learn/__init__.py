"""Inferring rules. The differences in examples suggest drafts, and the engine tries each draft."""
