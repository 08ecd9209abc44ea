"""The types of expressions and declarations, worked out only as far as a question needs."""
