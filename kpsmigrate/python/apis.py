"""The Python interfaces that take C++ or CUDA source, and the comment that marks other strings."""

import re
from typing import NamedTuple

from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.project import PYTHON_SUFFIXES
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.workspace.words import disjoint_search, holds_word

Parameter = tuple[int | None, str]  # its position and its keyword


class Api(NamedTuple):
    package: tuple[str, ...]
    sources: tuple[Parameter, ...]  # each is compiled by itself, and may be a list of lines
    symbols: tuple[Parameter, ...] = ()  # the names, or name expressions, of what the sources define
    exports_attributes: bool = False
    # Snippets that the library places in a function of its own, which has `parameters`.
    parameters: tuple[Parameter, ...] = ()
    statements: tuple[Parameter, ...] = ()


_CUPY_PARAMETERS = ((0, "in_params"), (1, "out_params"))
_PYCUDA_MODULE = Api(("pycuda",), ((0, "source"),))

APIS = {
    "RawKernel": Api(("cupy",), ((0, "code"),), ((1, "name"),)),
    "RawModule": Api(("cupy",), ((None, "code"),), ((None, "name_expressions"),)),
    "ElementwiseKernel": Api(
        ("cupy",),
        ((5, "preamble"),),
        parameters=_CUPY_PARAMETERS,
        statements=((None, "loop_prep"), (2, "operation"), (None, "after_loop")),
    ),
    "ReductionKernel": Api(
        ("cupy",),
        ((9, "preamble"),),
        parameters=_CUPY_PARAMETERS,
        statements=(
            (2, "map_expr"),
            (3, "reduce_expr"),
            (4, "post_map_expr"),
            (5, "identity"),
            (7, "reduce_type"),
        ),
    ),
    "load_inline": Api(
        ("torch",),
        ((1, "cpp_sources"), (2, "cuda_sources"), (None, "sycl_sources")),
        # `functions` came third until `sycl_sources` was put before it.
        ((3, "functions"), (4, "functions")),
        exports_attributes=True,
    ),
    "SourceModule": _PYCUDA_MODULE,
    "DynamicSourceModule": _PYCUDA_MODULE,
    "Program": Api(("cuda", "core"), ((0, "code"),)),
}

# Methods of what those calls return.
SYMBOL_METHODS: dict[str, Parameter] = {
    "get_function": (0, "name"),
    "get_global": (0, "name"),
    "get_kernel": (0, "name"),
    "compile": (1, "name_expressions"),
}

LANGUAGE_COMMENT = r"#[ \t]*language ?=[ \t]*(?i:cuda|cpp|c\+\+|cxx|cu|c)(?!\w)"

# `Program` is too common a word, so its package stands for it.
_INTERFACES = (*(name for name in APIS if name != "Program"), "cuda.core", "from cuda ")
_REQUESTS = [f".{method}(" for method in SYMBOL_METHODS if method.startswith("get_")]
_STARTS = [word.encode() for word in (*_INTERFACES, *_REQUESTS, "language=", "language =")]
_FIND_STARTS = disjoint_search(_STARTS)
_MARK = (
    rf"\b(?:{'|'.join(map(re.escape, _INTERFACES))})\b|{LANGUAGE_COMMENT}"
    rf"""|(?:{"|".join(map(re.escape, _REQUESTS))})\s*(?:name\s*=\s*)?["'](\w+)"""
).encode()


def find_marks(data: bytes) -> list[str]:
    """Each name that is asked of a module, and "" for each mention of an interface or language comment."""
    return [name.decode() for name in re.findall(_MARK, data)] if _FIND_STARTS(data) else []


KERNEL_MARKS = FileQuery(find_marks, "kernel marks")


def may_embed(tree: SourceTree, word: str) -> bool:
    """Whether a template or a kernel in a Python file may use a word, so that it must not be retired."""
    embedding = (*tree.templates, *tree.gather(KERNEL_MARKS, tree.ending_in(PYTHON_SUFFIXES)))
    return any(holds_word(tree.read(path), word) for path in embedding)
