import subprocess
import sys

import pytest

from tests.harness import write_files
from tests.python.support import check, rule

NAME = rule("name", "old::twice", "fresh::twice")
KERNEL = rule("name", "add", "plus")
VARIABLE = rule("variable", "n", "count")
SOURCE = '"__global__ void k(int* x) { *x = «old→fresh»::twice(*x); }"'
UNTOUCHED = SOURCE.replace("«old→fresh»", "old")


@pytest.mark.parametrize(
    "text",
    [
        "import cupy\ncupy.RawKernel('int x;', 'k')\nprint(@)\n",
        "from mine import RawKernel\nRawKernel(@, 'k')\n",
        "import cupy\ndef RawKernel(a, b): ...\nRawKernel(@, 'k')\n",
        "import cupy\ncupy.RawKernel('int x;', 'k', options=(@,))\n",
        "from cuda.core import Program\nProgram(@, 'ptx')\n",
        "import cuda.core\nfrom paddle.static import Program\nProgram(@)\n",
        "import cupy\ncode = @\ncode = ''\ncupy.RawKernel(code, 'k')\n",
        "# language=cuda\nx = 1\ncode = @\n",
        "# language=sql\nquery = @\n",
    ],
)
def test_other_strings_stay(text):
    check(NAME, text.replace("@", UNTOUCHED))


@pytest.mark.parametrize(
    "text",
    [
        "import cupy as cp\ncp.RawKernel(@, 'k')\n",
        "import cupy\ncupy.RawKernel(name='k', code=@)\n",
        "from cupy import RawKernel as K\nK(@, 'k')\n",
        "from cupy import *\nRawKernel(@, 'k')\n",
        "import cupy\nK = cupy.RawKernel\nK(@, 'k')\n",
        "try:\n    import cupy as cp\nexcept ImportError:\n    cp = None\ncp.RawModule(code=@)\n",
        "import cupy\ncupy.ElementwiseKernel('T x', 'T y', 'y = x', 'e', preamble=@)\n",
        "import cupy\ncupy.ReductionKernel('T x', 'T y', 'x', 'a + b', 'y = a', '0', 'r', preamble=@)\n",
        "from torch.utils.cpp_extension import load_inline\nload_inline('m', @, cuda_sources=[@, @])\n",
        "import torch\ntorch.utils.cpp_extension.load_inline(name='m', cpp_sources=[@])\n",
        "from pycuda.compiler import SourceModule\nSourceModule(@)\n",
        "import pycuda.compiler as nvcc\nnvcc.SourceModule(source=@)\n",
        "from cuda.core.experimental import Program\nProgram(@, code_type='c++')\n",
        "from cuda import core\ncore.Program(@, 'c++')\n",
        "import cupy\nCODE = @\ndef make():\n    return cupy.RawKernel(CODE, 'k')\n",
        "import cupy\nCODE: str = @\nSAME = CODE\ncupy.RawKernel(SAME, 'k'), cupy.RawModule(code=CODE)\n",
        "import cupy\ncode = @\ncode += @\ncupy.RawModule(code=code)\n",
        "import cupy\ncupy.RawModule(code=@ if fast else @)\n",
        "import cupy\nclass A:\n    CODE = @\n    def f(self):\n        cupy.RawModule(code=self.CODE)\n",
        "import cupy\nCODES = {'a': @, 'b': @}\ncupy.RawModule(code=CODES[key])\n",
        "import cupy, textwrap\ncupy.RawModule(code=textwrap.dedent(@).strip())\n",
        "import cupy\ncupy.RawModule(code='\\n'.join([@, @]))\n",
        "import cupy\ndef source():\n    return @\ncupy.RawModule(code=source())\n",
        "import cupy\ndef build(code):\n    return cupy.RawModule(code=code)\nbuild(@)\n",
        "import cupy\nparts = []\nparts.append(@)\ncupy.RawModule(code='\\n'.join(parts))\n",
        "import cupy\ncupy.RawModule(code=header() + @)\n",
        "# language=cuda\ncode = @\n",
        "code = @  # language=C++\n",
        "# language=cuda\n# More.\ncodes['twice'] = {'a': @, 'b': @}\n",
        "run(\n    1,\n    # language=cpp\n    @,\n    'old::twice(1)',\n)\n",
        "def f():\n    # language=cuda\n    return (\n        @\n    )\n",
        "# language=cuda\ncode = (\n    @\n    @\n)\n",
    ],
)
def test_strings_that_reach_an_interface(text):
    check(NAME, text.replace("@", SOURCE))


def test_a_constant_of_another_module():
    user = "import cupy\nfrom kernels import CODE\ncupy.RawKernel(CODE, 'k')\n"
    files = {
        "kernels/__init__.py": "from .sources import CODE\n",
        "kernels/sources.py": f"CODE = {SOURCE}\nOTHER = {UNTOUCHED}\n",
        "a.py": user,
        "b.py": user,
    }
    check(NAME, files)


def test_an_unknown_object_with_the_method_of_an_interface():
    check(NAME, f"def f(xp):\n    xp.RawKernel({UNTOUCHED}, 'k')\n", ["app.py:2 unknown-string"])
    check(NAME, f"def f(xp):\n    xp.RawKernel({SOURCE}, 'k')  # language=cuda\n")


def test_a_source_that_takes_an_unknown_way_to_its_interface():
    check(
        NAME,
        f"import cupy\ncode = {UNTOUCHED}\ncupy.RawKernel(prepare(code), 'k')",
        ["app.py:2 unknown-string"],
    )


@pytest.mark.parametrize(
    "string",
    [
        r"""r'''void f() { printf("old::twice\n"); @(1); }'''""",
        r""" "void f() {\n\tprintf(\"old::twice\\n\");\n@(1); }" """,
        r""" "void f() { /* \u00e9 é \N{DASH} \x41 */ @(1); }" """,
        r"""b'void f() { @(1); }'.decode()""",
        r"""'void f() {' "  @(1);" + r'}'""",
        r"""'void f() { «old→fresh»::' 'twice(1); }'""",
        r"""f'void f() {{ {t} x = @({n!r:>{w}}); }}'""",
        r"""rf'''void f_{name}() {{ @({table["old::twice"]}); }}'''""",
        r"""'void f() { %(t)s x = @(7 %% %(n)d); }' % values""",
        r"""'void f() {{ {} x = @({n}); }}'.format(t, n=1)""",
        r"""Template('void f() { ${t} x = @($n); }').substitute(values)""",
        r"""'void f() { TYPE x = @(1); }'.replace('TYPE', t)""",
        "'''void f() { \\\n@(1); }'''",
        "'''void f() {\r\n  @(1);\r\n}'''",
    ],
)
def test_spellings_of_a_string(string):
    string = string.replace("@", "«old→fresh»::twice").replace(r"\N{DASH}", r"\N{EM DASH}")
    check(NAME, f"import cupy\ncupy.RawModule(code={string})\n")


def test_lookup_works_across_the_parts_of_a_source():
    text = """
        import cupy
        PREAMBLE = "namespace mine { namespace old { int twice(int); } }\\nnamespace o = «old→fresh»;\\n"
        BODY = "namespace mine { int f() { return old::twice(1); } } int g() { return o::twice(1); }"
        cupy.RawModule(code=PREAMBLE + BODY)
    """
    check(rule("name", "old", "fresh"), text)


def test_headers_of_the_root_give_context():
    files = {
        "lib.cuh": "namespace lib { namespace «old→fresh» { int f(); } }\nusing namespace lib;\n",
        "app.py": "import cupy\ncupy.RawModule(code='#include \"lib.cuh\"\\nint x = «old→fresh»::f();')",
    }
    check(rule("name", "lib::old", "lib::fresh"), files)


@pytest.mark.parametrize(
    "string",
    [
        "'void f() { «mod(a, 2)→Pair{a % 2, \"x\"}»; }'",
        '"void f() { «mod(a, 2)→Pair{a % 2, \\"x\\"}»; }"',
        "f'void f() {{ «mod({a}, 2)→Pair{{{a} % 2, \"x\"}}»; }}'",
        "'void f() {{ «mod({}, {})→Pair{{{} % {}, \"x\"}}»; }}'.format(a, b)",
        "'void f() { «mod(%s, 2)→Pair{%s %% 2, \"x\"}»; }' % a",
    ],
)
def test_new_text_is_escaped_for_its_string(string):
    check(rule("pattern", "mod($A, $B)", 'Pair{$A % $B, "x"}'), f"import cupy\ncupy.RawModule(code={string})")


@pytest.mark.parametrize(
    ("new", "string"),
    [
        ("g($B, $A)", "'void h() { f(%s, %s); }' % (a, b)"),
        ("g($A)", "'void h() {{ f(1, {}); }}'.format(b)"),
        ('g($A, $B, "x")', 'r"void h() { f(1, 2); }"'),
    ],
)
def test_an_edit_that_the_string_cannot_hold(new, string):
    text = f"import cupy\ncupy.RawModule(code={string})"
    check(rule("pattern", "f($A, $B)", new), text, ["app.py:2 embedded-edit"])


@pytest.mark.parametrize("spelled", ["{space}::twice", "old::twice{suffix}"])
def test_a_name_that_a_placeholder_completes(spelled):
    text = "import cupy\ncupy.RawModule(code=f'int f() {{ return @(1); }}')".replace("@", spelled)
    check(NAME, text, ["app.py:2 placeholder"])


def test_includes():
    text = """
        import cupy
        cupy.RawModule(code='''
        #include "«old→fresh»/a.h"
        ''')
        cupy.RawModule(code="#include \\"«old→fresh»/a.h\\"\\nint x;")
    """
    check(rule("include", "old/", "fresh/"), text)


def test_the_header_of_a_rule_is_added():
    text = (
        "import cupy\ncupy.RawModule(code='''\n#include <a.h>\n«→#include <f.h>\n»int x = «old→f»::g();''')"
    )
    check(rule("name", "old::g", "f::g", "include = '<f.h>'"), text)


def test_variables():
    text = """
        import cupy
        cupy.RawKernel(f'''__global__ void k({n}* x, int «n→count») {{ x[«n→count»] = {n}; }}''', 'k')
        cupy.ElementwiseKernel('raw T x, int32 «n→count»', 'T y', 'y = x[i] * «n→count»', 'n')
    """
    check(VARIABLE, text)


def test_a_variable_that_an_unknown_part_may_use():
    text = "import cupy\ncupy.RawKernel(f'''__global__ void k(int n) {{\n  {body()}\n}}''', 'k')"
    check(VARIABLE, text, ["app.py:2 placeholder"])


def test_the_snippets_of_elementwise_and_reduction_kernels():
    text = """
        import cupy
        cupy.ElementwiseKernel('T x', 'T y', 'y = «old→fresh»::twice(x)', 'e')
        cupy.ReductionKernel('T x', 'T y', 'x * «old→fresh»::twice(x)', 'a + b', 'y = a', '0')
    """
    check(NAME, text)


@pytest.mark.parametrize(
    "text",
    [
        "import cupy\nadd = cupy.RawKernel(CODE, '@')\nprint('add')",
        "import cupy\nNAME = '@'\ncupy.RawKernel(CODE, name=NAME)",
        "import cupy\nm = cupy.RawModule(code=CODE)\nm.get_function('@')",
        "import cupy\nm = cupy.RawModule(code=CODE, name_expressions=['@<int>'])\nm.get_function('@<int>')",
        "import cupy\nm = cupy.RawModule(code=CODE)\nfor name in ('@', 'sub'):\n    m.get_function(name)",
        "import cupy\nm = cupy.RawModule(code=CODE)\nm.get_function(f'@<{t}>')",
        "from pycuda.compiler import SourceModule\nSourceModule(CODE).get_function('@')",
        "from cuda.core import Program\nProgram(CODE, 'c++').compile('cubin').get_kernel('@')",
        "from torch.utils.cpp_extension import *\nm = load_inline('m', CODE, functions=['@'])\nm.@(x.add(1))",
    ],
)
def test_the_name_of_a_kernel_follows(text):
    code = "CODE = 'extern \"C\" __global__ void @(int* x) {}'\n"
    check(KERNEL, (code + text).replace("@", "«add→plus»"))


def test_a_kernel_whose_name_is_computed_stays():
    text = "import cupy\ncupy.RawKernel('__global__ void add() {}',\n  pick())"
    check(KERNEL, text, ["app.py:2 held-back", "app.py:2 kernel-name"])


def test_a_kernel_in_a_source_file_takes_its_name_along():
    files = {
        "k.cu": 'extern "C" __global__ void «add→plus»() {}\n',
        "app.py": "import cupy\ncupy.RawKernel(open('k.cu').read(), '«add→plus»')\n",
    }
    check(KERNEL, files)


def test_a_name_that_is_asked_of_an_unknown_module_holds_the_kernel_back():
    files = {
        "a.py": "import cupy\nmodule = cupy.RawModule(code='__global__ void add() {}')\n",
        "b.py": "def f(module):\n    module.get_function('add')\n",
    }
    check(KERNEL, files, ["a.py:2 held-back", "b.py:2 kernel-name"])


def test_a_name_expression_follows_its_namespace():
    text = """
        import cupy
        code = "namespace «old→fresh» { template <class T> __global__ void k(T*) {} }"
        names = ["«old→fresh»::k<float>", "«old→fresh»::k<int>"]
        module = cupy.RawModule(code=code, name_expressions=names)
        module.get_function(names[0]), module.get_function("«old→fresh»::k<int>")
    """
    check(rule("name", "old", "fresh"), text)


def test_skip_comments():
    text = (
        f"import cupy\n# kpsmigrate: skip\ncupy.RawModule(code={UNTOUCHED})\ncupy.RawModule(code={SOURCE})\n"
    )
    check(NAME, text)


def test_a_file_that_does_not_parse_is_named():
    check(NAME, f"import cupy\ncupy.RawModule(code={UNTOUCHED}))\n", ["app.py:2 python-syntax"])


@pytest.mark.parametrize(("text", "loaded"), [(f"x = {UNTOUCHED}", False), (f"RawKernel({UNTOUCHED})", True)])
def test_libcst_loads_only_when_a_file_can_match(tmp_path, text, loaded):
    write_files(tmp_path, {"rules.toml": NAME, "a.py": text, "b.py": "import cupy\ncupy.RawKernel('', 'k')"})
    script = (
        "import sys, kpsmigrate.migration as m; m.open_migration(['rules.toml']).plan(); print(*sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert (b"libcst" in result.stdout.split()) == loaded
