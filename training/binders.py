"""Statements and printed goals, written so that the names of their variables do not count."""

import itertools
import re

_OPENING, _CLOSING = "([{⦃⟨", ")]}⦄⟩"
_NAME = r"(?![λΠΣ])[^\W\d][\w'!?✝]*"
_NAMES = rf"(?:(?!in\b){_NAME}\s*)++"
_TOKEN = re.compile(
    rf"(?<![\w'✝])(?<![\w)\]⟩]\.){_NAME}|(?<=[λΠΣ]){_NAME}|[{re.escape(_OPENING + _CLOSING)}]"
)
_BINDERS = re.compile(
    rf"""
    [(\[{{⦃] \s* ({_NAMES}) (?= :(?![=:]) )              # `(a b : T)`
    | (?<=\{{) \s* ({_NAMES}) (?= [|∈] | // )            # `{{a | p a}}`
    | ⟨ ( (?:{_NAME} ,? \s*)++ ) (?= ⟩ \s* (?:=>|↦) )    # `fun ⟨a, b⟩ =>`
    | (?: [∀∃∑∏⋃⋂⨆⨅∫λΠΣ] [!ᶠ']? | \b(?:fun|let|have|Type|Sort)\b ) [\s(]* ({_NAMES})
    """,
    re.VERBOSE,
)


def without_names(text: str) -> str:
    """Numbers the variables in the order in which they are bound.

    It goes by the look of the text, and may take a constant for a variable, as in `(c : Nat)`.
    That makes more statements alike, which at worst costs a held-out theorem.
    """
    if "⊢" in text:
        text = "".join(f"({line})" for line in re.split(r"\n(?=\S)", text))
    # A name outlives the brackets of its own binder.
    outlived = {
        name.start(): sum(map(text[binder.start() : name.start()].count, _OPENING))
        for binder in _BINDERS.finditer(text)
        for name in _TOKEN.finditer(text, *binder.span(binder.lastindex or 0))
    }
    numbers = itertools.count()
    scopes: list[dict[str, str]] = [{}]

    def numbered(token: re.Match[str]) -> str:
        word = token[0]
        if word in _OPENING:
            scopes.append({})
        elif word in _CLOSING and len(scopes) > 1:
            scopes.pop()
        elif token.start() in outlived:
            scopes[-1 - outlived[token.start()]][word] = f"#{next(numbers)}#"
        return next((scope[word] for scope in reversed(scopes) if word in scope), word)

    return _TOKEN.sub(numbered, text)
