"""What a declarator declares, and how far that can be seen: variables, parameters, functions and typedefs."""

from functools import partial

from kpsmigrate.cpp.preprocess.lexer import is_identifier, word_set
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.argument_scopes import end_of_scope
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.declarators import PARAMETERS, Declarator, declarators_in, last_word
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_of
from kpsmigrate.cpp.syntax.names import Spelling, spelling_in
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.sorts import Sort, Sorts
from kpsmigrate.cpp.syntax.statements import CONTROL_STATEMENTS
from kpsmigrate.cpp.syntax.tree import brackets_at, node_at, unrepaired_around

_IN_CONTROL_HEAD = ("condition_clause", "init_statement")
_TAKES_PARAMETERS = ("function_definition", "lambda_expression", "catch_clause", "requires_expression")


def declare(
    variant: Variant,
    position: int,
    name: str,
    kind: Kind,
    start: int | None = None,
    block: Block | None = None,
) -> Declaration:
    """A declaration that belongs to the block it stands in."""
    block = block or variant.block_at(position)
    head = head_of(variant, block)
    written_in = head.scope
    while head.kind is BlockKind.CLASS and block.parent and _lends_members(variant, block, kind):
        block = block.parent
        head = head_of(variant, block)
    of_class = head.kind is BlockKind.CLASS
    # A macro's body has no scope of its own until it is expanded.
    scope = None if variant.macro and not block.parent else head.scope
    if of_class:
        start = block.open
    declared = Declaration(
        name, kind, variant, position, position if start is None else start, block.close, scope, of_class
    )
    if kind is Kind.CLASS and scope is not None and written_in != scope:
        declared.other_scope = written_in  # where C++ reads the same header
    return declared


def is_anonymous(variant: Variant, body: Block) -> bool:
    """As `union { int a; };` is."""
    head = head_of(variant, body)
    if head.kind is not BlockKind.CLASS or head.names or variant.next_token(body.close + 1)[0] != ";":
        return False
    return variant.previous_token(max(head.start, 0))[0] != "="  # `using C = struct { int a; };`


def _lends_members(variant: Variant, body: Block, kind: Kind) -> bool:
    """An anonymous union is no scope. In C, a struct is none for the tags and enumerators that it holds."""
    if is_anonymous(variant, body):
        return True
    return kind in (Kind.CLASS, Kind.CONSTANT) and variant.source.is_c(variant.base + body.open)


def object_declaration(word: Node, declarator: Declarator) -> Declaration | None:
    """None for a declarator that names something which is declared elsewhere, and for a constructor."""
    owner = declarator.owner
    if declarator.type is None or owner.type == "template_instantiation":
        return None
    if word.variant.previous_token(word.start)[0] == "(" and _is_macro_call(declarator.type):
        return None  # `TEST(name) {`
    if owner.type in PARAMETERS and _is_in_false_type(owner):
        return None
    declaration = Declaration(word.text, Kind.VARIABLE, word.variant, word.start, word.start, owner.end - 1)
    if owner.type in PARAMETERS or (owner.is_top and _macro_call_around(owner)):
        _set_parameter_scope(declaration, owner)
    elif not owner.is_top and (function := owner.parent) and function.type == "function_definition":
        declaration.start, declaration.end = function.start, function.end - 1  # `int f(a) int a; {`
    elif control := controlled_by(owner):
        declaration.end = control.end - 1
        if control is owner and (body := control.field("body")):
            declaration.start = word.variant.previous_token(body.start)[
                1
            ]  # the range is read before it exists
    elif in_block := _in_block(word, declarator):
        declaration = in_block
    else:
        return None
    for layer in declarator.layers if declaration.start == word.start else ():
        if layer.type == "array_declarator" and word.text in word_set(
            word.variant.code[word.end : layer.end]
        ):
            declaration.start = layer.end  # the bound in `int n[n];` is another `n`
    if _is_left_open(word.variant, declaration.end):
        declaration.end = len(word.variant.code)
    declaration.declarator = declarator
    return declaration


def implicit_parameter(variant: Variant, position: int, name: str) -> Declaration | None:
    """The `a` of C's `int f(a, b) char* b; {`, which is an `int` since nothing else declares it."""
    opening, macros = variant.enclosing(position), variant.source.codebase.macros
    if opening < 0 or variant.block_at(position).parent or name in macros:
        return None
    callee, following = (
        variant.previous_token(opening)[0],
        variant.next_token(variant.closing(opening) + 1)[0],
    )
    if following == ";" or callee in macros or macros.may_decorate(callee):
        return None
    word, listed = node_at(variant, position), brackets_at(variant, opening)
    if not word or not listed or not all(is_identifier(each.text) for each in listed.children):
        return None
    function = _function_around(listed)
    sort = Sorts(variant, partial(unrepaired_around, variant)).sort_of(word)
    if function.type != "function_definition" or sort is Sort.TYPE:
        return None
    typed = (
        each for line in function.children if line.type == "declaration" for each in declarators_in(line)
    )
    if any(each.name.text == name for each in typed) or name not in word_set(
        variant.code[word.end : function.end]
    ):
        return None
    return Declaration(name, Kind.VARIABLE, variant, position, position, function.end - 1)


def _is_in_false_type(parameter: Node) -> bool:
    """A function type has no size and no cast, so in `sizeof(f(a * b))` and `(f(a * b)) - c` it is a call."""
    function = parameter.parent and parameter.parent.parent
    if not function or function.type != "abstract_function_declarator" or function.field("declarator"):
        return False
    holder = function.parent and function.parent.parent
    if holder and holder.type == "template_argument_list":
        return _is_operation(parameter)
    return holder is not None and holder.type in ("cast_expression", "sizeof_expression")


def _is_operation(parameter: Node) -> bool:
    """As in `C<bool(T::flags & kMask)>`, which has the tokens of `function<bool(Tensor& x)>`."""
    kind, declarator = parameter.field("type"), parameter.field("declarator")
    if not kind or not declarator or kind.start != parameter.start or declarator.text[0] not in "*&":
        return False
    lookup = parameter.variant.source.codebase.lookup
    if kind.type == "qualified_identifier":
        return not lookup.names_type(last_word(kind)) and not kind.text.endswith(">")
    return kind.type == "type_identifier" and lookup.names_variable(kind)


def _is_left_open(variant: Variant, end: int) -> bool:
    """Whether a scope goes on after a piece of code, as that of `#define EACH(i) for (int i : all)` does."""
    is_piece = variant.macro is not None or variant.source.fragment
    return (
        is_piece
        and not variant.next_token(end + 1)[0]
        and variant.previous_token(end + 1)[0] not in (";", "}")
    )


def _type_name(kind: Node) -> Spelling | None:
    return None if _is_macro_call(kind) else spelling_in(kind)


def _is_macro_call(kind: Node) -> bool:
    macros = kind.variant.source.codebase.macros
    takes_arguments = any(macro.parameters is not None for macro in macros.definitions(kind.text))
    return kind.variant.next_token(kind.end)[0] == "(" and (takes_arguments or macros.may_decorate(kind.text))


def controlled_by(owner: Node) -> Node | None:
    """The `if`, `for` or the like that a declaration is in the head of, or is the unbraced body of."""
    if owner.type == "for_range_loop":
        return owner
    node = owner
    while not node.is_top and (parent := node.parent):
        if parent.type in CONTROL_STATEMENTS:
            return parent
        if parent.type == "compound_statement" and not parent.text.startswith("{"):
            return owner
        if parent.type not in _IN_CONTROL_HEAD:
            break
        node = parent
    return None


def _in_block(word: Node, declarator: Declarator) -> Declaration | None:
    variant, owner = word.variant, declarator.owner
    block = variant.block_at(word.start)
    head = head_of(variant, block)
    if declarator.function and word.text == _class_name(variant, block):
        return None  # what seems to be the constructor's type is a macro or a specifier
    is_local = head.kind is BlockKind.CODE or (variant.macro is not None and not block.parent)
    declaration = declare(variant, word.start, word.text, _kind_of(word, declarator, is_local))
    if declaration.kind is Kind.ALIAS and not declarator.layers and declarator.type:
        declaration.target = _type_name(declarator.type)
    if (
        declaration.of_class
        and not owner.is_top
        and owner.parent
        and owner.parent.type == "friend_declaration"
    ):
        declaration.scope, declaration.of_class = namespace_of(variant, block), False
    elif is_local and _is_of_namespace(declaration, declarator):
        declaration.kind = Kind.FUNCTION if declarator.function else Kind.FIELD
        declaration.other_scope = namespace_of(variant, block)
    return declaration


def _class_name(variant: Variant, block: Block) -> str | None:
    """That of the class which a block is the body of, or in whose body its file is included."""
    head = head_of(variant, block)
    if not block.parent and head.scope and variant.source.codebase.nesting.classes_around(variant.source):
        return head.scope[-1]
    return head.names[-1].text if head.kind is BlockKind.CLASS and head.names else None


def _kind_of(word: Node, declarator: Declarator, is_local: bool) -> Kind:
    if declarator.name != word:
        return Kind.SPECIALISATION
    if declarator.owner.type == "type_definition":
        return Kind.ALIAS
    if declarator.function:
        return Kind.FUNCTION
    return Kind.VARIABLE if is_local else Kind.FIELD


def _is_of_namespace(local: Declaration, declarator: Declarator) -> bool:
    """A prototype or an `extern` variable in a function declares a member of the namespace."""
    if local.kind is Kind.FUNCTION:
        return (
            declarator.owner.type == "declaration"
            and local.variant.block_at(local.position).parent is not None
        )
    if local.kind is not Kind.VARIABLE:
        return False
    variant = local.variant
    written = variant.code[variant.statement_start(declarator.owner.start) : local.position]
    specifiers = variant.source.codebase.macros.with_expansions(written)
    return "extern" in specifiers and "__shared__" not in specifiers


def _set_parameter_scope(parameter: Declaration, owner: Node) -> None:
    variant = parameter.variant
    listed = None if owner.is_top and owner.run.opening < 0 else owner.parent
    if listed and listed.type == "template_parameter_list":
        parameter.kind, parameter.end = Kind.CONSTANT, (listed.parent or listed).end - 1
        parameter.start = owner.end  # its own default does not see it
    elif call := _macro_call_around(owner):
        # `DEFINE(f, Context& ctx)`: the macro's own text may use it, and so may the code after the call.
        parameter.start, close = call
        following, at = variant.next_token(close + 1)
        block = variant.block_at(parameter.position)
        if listed and (function := _function_around(listed)).type == "function_definition":
            parameter.end = function.end - 1  # the macro may only give the function another name
        elif following == "{" or head_of(variant, block).kind is not BlockKind.CODE:
            parameter.end = variant.closing(at) if following == "{" else close
        else:
            end = end_of_scope(variant, variant.opening(close), parameter.position, parameter.name)
            parameter.end, parameter.in_macro_call = end or block.close, end is None
    else:
        holder = listed and _function_around(listed)
        parameter.end = holder.end - 1 if holder else len(variant.code)
        wrapper = holder and _macro_call_around(holder)  # `EXPORT(int f(int a)) {`
        if wrapper and (after := variant.next_token(wrapper[1] + 1))[0] == "{":
            parameter.end = variant.closing(after[1])


def _function_around(parameters: Node) -> Node:
    """The function or lambda of a list of parameters, or only its declarator if it has no body."""
    declarator = parameters.parent or parameters
    node: Node | None = declarator
    while node and node.type.endswith("declarator") and not node.is_top:
        node = node.parent
    return node if node and node.type in _TAKES_PARAMETERS else declarator


def _macro_call_around(owner: Node) -> tuple[int, int] | None:
    """Where the name and the `)` stand, if a declaration is an argument of a macro."""
    variant = owner.variant
    opening = variant.enclosing(owner.start)
    if opening < 0 or variant.code[opening] != "(":
        return None
    callee, at = variant.previous_token(opening)
    macros = variant.source.codebase.macros
    is_macro = callee in macros or (owner.is_top and macros.may_decorate(callee))
    return (at, variant.closing(opening)) if is_macro else None
