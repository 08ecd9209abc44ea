"""What is known before the grammar: tokens, directives, macros, includes, `#if` variants and brackets."""
