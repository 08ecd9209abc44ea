"""Moves in marked files."""

from tests.harness import assert_marked


def rules_for(moves):
    return "".join(f'[[rule]]\nkind = "file"\nfrom = "{old}"\nto = "{new}"\n' for old, new in moves.items())


def assert_moves(moves, marked, **options):
    """A path is marked as text is: `«a.h→b.h»` moves."""
    return assert_marked(rules_for(moves), marked, **options)
