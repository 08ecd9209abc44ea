"""The variables that a replacement declares, and those whose declarations it drops."""

from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.lexer import tokens, whole_word, word_set
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.out_of_line import outermost_position
from kpsmigrate.cpp.syntax.term_reading import term_at
from kpsmigrate.cpp.syntax.terms import Form, Term
from kpsmigrate.kinds.pattern.declining import Declined, misfit
from kpsmigrate.kinds.pattern.matching import Match
from kpsmigrate.kinds.pattern.meanings import nearer_declaration
from kpsmigrate.kinds.pattern.pattern import Pattern, is_capture
from kpsmigrate.kinds.pattern.uses import is_declared, is_use


def check_declared_names(match: Match, old: Pattern, new: Pattern) -> list[str]:
    """A variable that the replacement brings in must hide nothing. Returns those that outlive it."""
    site, known = match.term, {word.text for word in old.declared}
    captured = [capture.term for capture in match.captures if new.uses[capture.name]]
    lasting = []
    for word in (each for each in new.declared if each.text not in known):
        if is_capture(word):
            if Spelling((name := match.captured[word.text].text,)) in new.names.values():
                raise taken_name(name)
        elif any(_may_mention(each, word.text) for each in captured):
            raise taken_name(word.text)
        elif word.brackets is None:
            if _is_taken(site, word.text):
                raise taken_name(word.text)
            lasting.append(word.text)
    if lasting and (jump := _jump_over(site)):
        raise misfit(f"A `{jump}` would jump over the declaration of {lasting[0]}.")
    return lasting


def _may_mention(code: Term, word: str) -> bool:
    """Itself, or through a macro or a macro's parameter."""
    variant = code.variant
    words = word_set(variant.code[code.start : code.end])
    if word in words or (variant.macro and any(map(variant.macro.has_parameter, words))):
        return True
    macros = variant.source.codebase.macros
    return any(each in macros for each in words) and not words.isdisjoint(macros.names_reaching({word}))


def _jump_over(site: Term) -> str | None:
    """The `case` or `goto` that leads from above a statement to a later label of its block."""
    variant, block = site.variant, site.variant.block_at(site.start)
    above = whole_word("goto").finditer(variant.code, outermost_position(variant, site.start), site.start)
    targets = {variant.next_token(goto.end())[0] for goto in above}
    for token in tokens(variant.code, site.end, block.close) if block.parent else ():
        if token.text in ("case", "default") and variant.block_at(token.start) is block:
            return "case"
        if token.text in targets and variant.next_token(token.end)[0] == ":":
            return "goto"
    return None


def _is_taken(site: Term, word: str) -> bool:
    """Whether the block or its head declares a word, or the block goes on to use one from further out."""
    variant, declared = site.variant, declarations_of(site.variant, word)
    block = variant.block_at(site.start)
    head = variant.statement_start(max(block.open, 0))
    if any(variant.block_at(d.position) is block or head <= d.position < block.open for d in declared.all):
        return True
    is_visible = any(declared.around(site.start)) or bool(declared.members)
    return is_visible and word in word_set(variant.code[site.end : block.close])


def taken_name(word: str) -> Declined:
    message = f"The replacement declares {word}, which is in use here. Rename that, or edit this by hand."
    return Declined("pattern-unavailable", message)


def check_lambdas(match: Match, old: Pattern, new: Pattern) -> None:
    """In `[] { return $X; }`, the code for `$X` can use no variable or member from around it."""
    for name, code in match.bindings.captures:
        if _is_shut_in(new, name) and not _is_shut_in(old, name):
            for word in filter(_needs_capturing, code.descendants()):
                declared = nearer_declaration(code.variant, word.start, word.text)
                if not (declared and code.start <= declared.position < code.end):
                    raise misfit(f"The lambda of the replacement does not capture {word.text}.")


def _is_shut_in(pattern: Pattern, capture: str) -> bool:
    """Whether a capture stands in a lambda that has no default, and does not name it."""
    places = (term for term in pattern.terms if is_capture(term) and term.text == capture)
    lists = (
        each.parts[0] for place in places for each in place.lineage() if each.type == "lambda_expression"
    )
    return any(
        {"&", "=", capture}.isdisjoint(item.text.lstrip("&") or "&" for item in each.parts) for each in lists
    )


def _needs_capturing(word: Term) -> bool:
    if word.form is not Form.WORD or not is_use(word):
        return False
    macro, declared = word.variant.macro, nearer_declaration(word.variant, word.start, word.text)
    if declared is None:
        return word.text == "this" or (macro is not None and macro.has_parameter(word.text))
    return declared.kind in (Kind.VARIABLE, Kind.FIELD) or (
        declared.of_class and declared.kind is Kind.FUNCTION
    )


def dropped_declarations(match: Match, new: Pattern) -> list[Term]:
    """The names that a match declares for the code after it, and that its replacement lacks."""
    statements = match.term.parts if match.term.form is Form.SEQUENCE else [match.term]
    words = [
        part for each in statements if each.type == "declaration" for part in each.parts if is_declared(part)
    ]
    kept = [capture.term for capture in match.captures if new.uses[capture.name]]
    return [
        word
        for word in words
        if all(word.text != token.text for token in new.tokens)
        and not any(each.start <= word.start < each.end for each in kept)
    ]


def uses_of(declared: Term) -> Iterator[int]:
    """Where the rest of its block uses a name."""
    variant, word = declared.variant, declared.text
    for found in whole_word(word).finditer(
        variant.code, declared.end, variant.block_at(declared.start).close
    ):
        nearest = next(declarations_of(variant, word).around(found.start()), None)
        if (nearest is None or nearest.position <= declared.start) and is_use(
            term_at(variant, found.start())
        ):
            yield found.start()
