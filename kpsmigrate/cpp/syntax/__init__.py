"""The only code that knows the grammar. It has tree-sitter parse one statement at a time."""
