"""Reading Python with libcst: modules, syntax and lookup. Nothing here knows about rules."""
