import pytest

from tests.python.support import check, rule

ERRORS = rule("name", "phi::errors", "common::errors")
NESTED = rule("name", "paddle::platform::errors", "common::errors")
VARIABLE = rule("variable", "ctx", "dev_ctx")
NAMED = ("gen.py", "*.j2", "*.in", "*.tpl.h")


def generated(rules, path, text, findings=()):
    return check(rules, {path: text.replace("@@", "«phi→common»::errors")}, findings, templates=NAMED)


@pytest.mark.parametrize("path", ["other.py", "a.txt"])
def test_files_that_are_not_named_stay(path):
    generated(ERRORS, path, "CODE = 'THROW(phi::errors::Fatal());'\n")


@pytest.mark.parametrize(
    "text",
    [
        'CODE = """\n  CHECK({name}, @@::Fatal("phi::errors {{}}"));\n}}\n"""\nCODE.format(name=1)\n',
        'def f(name):\n    """Emits phi::errors::Fatal."""\n    return f"if ({name}) {{ @@::Fatal(1);"\n',
        "code += '    @@::Fatal(' + name + '));'\n",
        "code = 'CHECK(%s, @@::Fatal(\"%%d\"));' % name\n",
        "code = f'''{prologue}\n@@::Fatal(1);'''\n",
        "code = f'''{\"@@::Fatal(1)\" if strict else \"\"};'''\n",
        "code = 'a, @@::Fatal(\"b'\n",
    ],
)
def test_generators(text):
    generated(ERRORS, "gen.py", text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.cc.j2",
            '{% for op in ops %}\nvoid {{op.name}}() {\n  THROW(@@::Fatal("{{ op }}"));\n}\n{% endfor %}\n',
        ),
        ("a.j2", "{# it's phi::errors #}\n{% if a %}f({% else %}g({% endif %}@@::Fatal());\n"),
        ("a.j2", "{% raw %}int a[1][1] = {{@@::kCode}};{% endraw %}\n"),
        ("a.j2", "{{ 'a' if b else \"'\" }}\n@@::Fatal();\r\n"),
        ("a.h.in", '#cmakedefine HAVE_X\n#define V "@VERSION@"\n@TYPE@ f() { return @@::Fatal(${N}); }\n'),
        ("a.tpl.h", "void {{ name }}() { @@::Fatal(); }\n"),
    ],
)
def test_template_files(path, text):
    generated(ERRORS, path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("gen.py", "code = f'{space}::errors::Fatal();'\n"),
        ("gen.py", "code = space + '::errors::Fatal();'\n"),
        ("a.j2", "{{ space }}::errors::Fatal();\n"),
        ("a.j2", "{% set error = 'phi::errors::Fatal' %}\n"),
        ("a.j2", "{{prefix}}phi::errors::Fatal();\n"),
        ("a.in", "@SPACE@::errors::Fatal();\n"),
    ],
)
def test_a_placeholder_decides(path, text):
    generated(ERRORS, path, text, [f"{path}:1 placeholder"])


def test_a_partial_name_needs_its_surroundings():
    plan = generated(NESTED, "a.j2", "namespace paddle { auto e = «platform→common»::errors::Fatal(); }\n")
    assert plan.files
    generated(NESTED, "gen.py", "code = 'THROW(platform::errors::Fatal());'\n", ["gen.py:1 unresolved"])


def test_prose_is_no_finding():
    generated(ERRORS, "gen.py", "print('no errors', 'errors', f'{n} errors found')\nx['errors'] = 1\n")


@pytest.mark.parametrize("text", ["t == @", "t in (@, 1)", "{@: 1}", "table[@]", "t.replace(@, '')"])
def test_a_string_that_is_compared_with_input(text):
    generated(ERRORS, "gen.py", text.replace("@", "'phi::errors::Code'"), ["gen.py:1 unknown-string"])


def test_a_bare_word_may_be_a_key():
    text = "code = '«add→plus»(1);'\ntable['add'] = 1\n"
    generated(rule("name", "add", "plus"), "gen.py", text, ["gen.py:2 unknown-string"])


def test_a_variable_that_a_filling_uses():
    text = "code = f'void f(Context& ctx) {{ run({arguments}); }}'\narguments = 'ctx, 1'\n"
    generated(VARIABLE, "gen.py", text, ["gen.py:1 placeholder"])
    text = "void f(Context& ctx) { run({{ ['ctx', 'x'] | join(', ') }}); }"
    generated(VARIABLE, "a.j2", text, ["a.j2:1 placeholder"])


def test_a_header_that_a_fragment_cannot_take():
    rules = rule("name", "phi::errors", "common::errors", "include = 'errors.h'")
    generated(rules, "gen.py", "code = '@@::Fatal();'\n", ["gen.py:1 include-needed"])


def test_a_whole_function_has_its_variable_renamed():
    generated(VARIABLE, "a.j2", "void {{name}}(Context& «ctx→dev_ctx») { run(«ctx→dev_ctx», {{ctx}}); }\n")


def test_a_variable_that_other_fragments_use():
    text = "head = 'void f(Context& ctx) {'\nbody = 'run(ctx); }'\n"
    generated(VARIABLE, "gen.py", text, ["gen.py:1 fragment"])


def test_a_variable_that_a_placeholder_may_use():
    text = "code = '''void f(Context& ctx) {{\n{body}\n}}'''.format(body='run(ctx);')\n"
    generated(VARIABLE, "gen.py", text, ["gen.py:1 placeholder"])


def test_includes():
    rules = rule("include", "old/", "fresh/")
    generated(rules, "gen.py", "HEADERS = ['old/a.h', 'bold/a.h']\n", ["gen.py:1 placeholder"])
    generated(rules, "gen.py", "HEAD = '''\n#include \"«old→fresh»/a.h\"\n#include \"{header}\"\n'''\n")
    generated(rules, "a.j2", '{% if a %}\n#include "«old→fresh»/{{name}}.h"\n{% endif %}\n')


@pytest.mark.parametrize(
    ("path", "line"), [("gen.py", "code = '@@::Fatal();'"), ("a.j2", "@@::Fatal({{ x }});")]
)
def test_a_bom_and_crlf_survive(path, line):
    generated(ERRORS, path, f"\ufeff{line}\r\n{line}\r\n")


def test_a_shim_that_a_template_uses_is_not_retired():
    files = {
        "a.h": "namespace fresh {}\nnamespace old = fresh;\n",
        "a.j2": "old::f();  // kpsmigrate: skip\n",
    }
    check(rule("name", "old", "fresh", "retire = true"), files, templates=NAMED)
