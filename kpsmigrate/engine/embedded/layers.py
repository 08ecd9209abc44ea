"""The placeholder syntaxes of format strings and template files."""

import re
from dataclasses import replace

from kpsmigrate.engine.embedded.text import Layer

_FIELD = r"(?:[^{}]|\{[^{}]*\})*"
FORMAT = Layer(
    re.compile(rf"(?P<escape>\{{\{{|\}}\}})|(?P<positional>\{{(?:[!:.\[]{_FIELD})?\}})|\{{\w{_FIELD}\}}"),
    "{}",
)
F_STRING = Layer(re.compile(r"(?P<escape>\{\{|\}\})"), "{}")  # libcst has found its placeholders
_CONVERSION = r"[-#0 +]*(?:\*|\d+)?(?:\.(?:\*|\d+))?[hlL]?[diouxXeEfFgGcrsab]"
PERCENT = Layer(re.compile(rf"(?P<escape>%%)|%\([^()]*\){_CONVERSION}|(?P<positional>%{_CONVERSION})"), "%")
DOLLAR = Layer(re.compile(r"(?P<escape>\$\$)|\$\{\w+\}|\$[A-Za-z_]\w*"), "$")
CMAKE = Layer(re.compile(r"@\w+@|\$\{[\w.-]+\}"), forbidden=r"@\w+@|\$\{")

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_RAW_TAG = r"\{%[-+]?\s*raw\s*[-+]?%\}"
JINJA = Layer(
    re.compile(
        rf"{_RAW_TAG}(?P<verbatim>.*?)(?=\{{%[-+]?\s*endraw|\Z)"
        rf"|(?P<control>\{{\#.*?(?:\#\}}|\Z)|\{{%(?:{_QUOTED}|.)*?(?:%\}}|\Z))"
        rf"|\{{\{{(?:{_QUOTED}|.)*?(?:\}}\}}|\Z)",
        re.S,
    ),
    forbidden=r"\{[{%#]",
)

_PLAIN_FIELD = re.compile(r"\{\{|\}\}|\{[\w.\[\]]*(?:![rsa])?(?::[^{}\s;:]*)?\}")


def replacing(text: str) -> Layer:
    """The layer of `str.replace(text, ...)`."""
    return Layer(re.compile(re.escape(text)), forbidden=re.escape(text))


def guess_layers(text: str) -> tuple[Layer, ...]:
    """For a string whose use is not in sight. Under a guess, the characters in question are never written."""
    rest, fields = _PLAIN_FIELD.subn("", text)
    if re.search(r"\{%.*%\}|\{\{ [^;{}]* \}\}", text) and re.search(r"\{%|[{}]", rest):
        return (JINJA,)
    if fields and not re.search(r"[{}]", rest):
        return (replace(FORMAT, forbidden=r"[{}]"),)
    if re.search(r"%\(\w+\)[sd]|%s(?:::|\w)|::%s", text):
        return (replace(PERCENT, forbidden="%"),)
    return (replace(DOLLAR, forbidden=r"\$"),) if re.search(r"\$\{\w+\}", text) else ()


def file_layer(path: str, text: str) -> Layer:
    """The syntax of a template file: by its suffix, else by what it holds."""
    if path.endswith((".j2", ".jinja", ".jinja2")):
        return JINJA
    tagged = re.search(r"\{%[-+]?\s*(?:if|for|set|macro|block|import|from|include)\b", text)
    return JINJA if tagged or (not path.endswith(".in") and re.search(r"\{\{-?\s*[A-Za-z_]", text)) else CMAKE
