"""The sites of name rules that only types can settle."""
