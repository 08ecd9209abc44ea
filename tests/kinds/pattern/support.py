import json

from tests.harness import assert_migrates


def rule(old, new=None, **keys):
    keys = {"kind": "pattern", "from": old, "to": new, **keys}
    return "[[rule]]\n" + "".join(
        f"{key} = {json.dumps(text)}\n" for key, text in keys.items() if text is not None
    )


def in_function(code):
    return f"void run() {{ {code} }}\n"


def assert_body(rules, before, after=None, finding=None):
    """For statements on the first line of a function. No `after` means that they stay."""
    findings = [f"main.cc:1 {finding}"] if finding else []
    assert_migrates(rules, in_function(before), after and in_function(after), findings)
