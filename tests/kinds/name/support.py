import re

from tests.harness import assert_marked


def rule(old, new, extra=""):
    return f'[[rule]]\nkind = "name"\nfrom = "{old}"\nto = "{new}"\n{extra}\n'


def check(rules, text, library="", **options):
    """`library` is a header that every source includes, and that may not change."""
    files = text if isinstance(text, dict) else {"main.cc": text}
    if library:
        options.setdefault("paths", list(files))
        included = {
            path: re.sub(r"\A\n?( *)", r'\1#include "lib.h"\n\1', each) for path, each in files.items()
        }
        files = included | {"lib.h": library}
    assert_marked(rules, files, **options)
