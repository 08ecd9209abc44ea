import re

from tests.harness import assert_migrates

_CHOICE = re.compile(r"«(.*?)→(.*?)»", re.S)


def rule(kind, old, new, extra=""):
    return f"[[rule]]\nkind = '{kind}'\nfrom = '{old}'\nto = '{new}'\n{extra}\n"


def check(rules, files, findings=(), **settings):
    """`«old→new»` marks each edit. One text stands for app.py. Python files must still compile."""
    files = files if isinstance(files, dict) else {"app.py": files}
    before, after = (
        {path: _CHOICE.sub(side, text) for path, text in files.items()} for side in (r"\1", r"\2")
    )
    plan = assert_migrates(rules, before, after, findings, **settings)
    for path, result in plan.files.items():
        if path.endswith(".py"):
            compile(result.after, path, "exec")
    return plan
