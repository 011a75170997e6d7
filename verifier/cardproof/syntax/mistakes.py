"""Words a syntax error: what is wrong and what to write instead, without naming tokens."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from lark import Token

from cardproof.syntax import grammar, phrasebook
from cardproof.syntax.diagnostics import Code, Diagnostic, Source, Span, did_you_mean
from cardproof.syntax.layout import span_of

_LAYOUT = {"_EOL": "the end of the line", "_INDENT": "an indented line", "_DEDENT": "the end of the block"}
_CLASSES = {"NAME": "a name", "NUMBER": "a number", "STRING": "text in double quotes", "PROSE": "prose"}
_OPERATORS = {"+", "-", "*", "/", "mod", "and", "or", "not", "==", "(", "[", ".", "can"}
_MOST_SUGGESTIONS = 5


@dataclass(frozen=True)
class _Stop:
    """Where parsing stopped. `before` was accepted; `token` was not; `accepted` would have been."""

    source: Source
    before: list[Token]
    token: Token
    rest: list[Token]
    accepted: set[str]

    @cached_property
    def line(self) -> list[Token]:
        """What was accepted of this line."""
        breaks = (at for at, token in enumerate(self.before) if token.type in _LAYOUT)
        return self.before[max(breaks, default=-1) + 1 :]

    @property
    def opening(self) -> str:
        """The line's first word."""
        words = [token.value for token in (*self.line[:2], self.token) if token.value != "replace"]
        return str(words[0]) if words else ""

    @property
    def previous(self) -> str:
        return str(self.line[-1]) if self.line else ""

    @property
    def found(self) -> str:
        return _LAYOUT.get(self.token.type) or ("prose" if self.token.type == "PROSE" else f"`{self.token}`")

    def wants(self, text: str) -> bool:
        return any(grammar.spellings().get(kind) == text for kind in self.accepted)

    def says(
        self, title: str, hint: str, at: Token | Span | None = None, code: Code = Code.SYNTAX
    ) -> Diagnostic:
        at = self.token if at is None else at
        return Diagnostic(code, title, at if isinstance(at, Span) else span_of(self.source, at), hint)


def explain(source: Source, before: list[Token], after: list[Token], accepted: set[str]) -> Diagnostic:
    """`before` was accepted; `after` starts with the token that was not, or is empty at the end."""
    end = before[-1].end_pos if before else 0
    is_whole = bool(before) and before[-1].type in _LAYOUT
    token, *rest = after or [Token("_DEDENT" if is_whole else "_EOL", "", end, end_pos=end)]
    stop = _Stop(source, before, token, rest, accepted)
    findings = (rule(stop) for rule in _RULES)
    return next(filter(None, findings), None) or _in_general(stop)


def _foreign_sign(stop: _Stop) -> Diagnostic | None:
    """The sign may have begun with the token before, as `<>` does."""
    text, at = stop.source.text, stop.token.start_pos or 0
    touching = [t.start_pos or 0 for t in stop.line[-1:] if t.end_pos == at]
    for sign, hint in phrasebook.SIGNS.items():
        for start in (*touching, at):
            if stop.token and text.startswith(sign, start) and start + len(sign) > at:
                span = Span(stop.source, start, start + len(sign))
                return stop.says(f"`{sign}` is not part of the language", hint, span)
    return None


def _stray_character(stop: _Stop) -> Diagnostic | None:
    character = str(stop.token)
    if stop.token.type != "STRAY":
        return None
    if character == '"':
        return stop.says("this text is never closed", 'end it with `"` on the same line')
    if character in phrasebook.QUOTES:
        return stop.says(f"`{character}` is the wrong kind of quote", 'use straight double quotes: `"`')
    if character in "♣♦♥♠♧♢♡♤":
        return stop.says("a suit's sign needs a rank beside it", "write a card as `10♥`, a suit as `hearts`")
    if character == "\x1b":
        return stop.says("there is a terminal's colour code here", "copy the text without its colours")
    if not character.isprintable():
        return stop.says(f"there is an invisible character here, U+{ord(character):04X}", "delete it")
    plain = unicodedata.normalize("NFKC", character)
    hint = f"write `{plain}`" if plain != character and plain.isascii() else "remove it"
    return stop.says(f"`{character}` is not part of the language", hint)


def _indentation(stop: _Stop) -> Diagnostic | None:
    if stop.token.type == "_INDENT":
        hint = "line it up with the line above" if stop.before else "start it in the first column"
        return stop.says("this line is indented, but no block starts above it", hint, code=Code.LAYOUT)
    if stop.accepted == {"_INDENT"}:
        colon = next(token for token in reversed(stop.before) if token.type not in _LAYOUT)
        hint = "indent the lines that belong to it"
        return stop.says("nothing is indented under this", hint, colon, Code.LAYOUT)
    if stop.previous == ":" and stop.accepted == {"_EOL"}:
        return stop.says("a block starts on the line after its `:`", "move this down, and indent it")
    return None


def _misplaced_prose(stop: _Stop) -> Diagnostic | None:
    if stop.line or (stop.token.type not in ("STRING", "PROSE") and stop.token != "reading"):
        return None
    if stop.token.type == "STRING":
        return stop.says("prose needs three quotes at each end", 'write `"""…"""`')
    hint = "prose comes once, right under a rule's first line, then its readings; elsewhere use `#`"
    return stop.says("prose cannot stand here", hint)


def _foreign_word(stop: _Stop) -> Diagnostic | None:
    if not stop.before:
        return _no_declaration(stop)
    if (stop.previous, stop.token.value) == ("else", "if"):
        at = Span(stop.source, stop.line[-1].start_pos or 0, stop.token.end_pos or 0)
        return stop.says("`else if` is one word here", "write `elif`", at)
    # A word that cannot open a line is taken for a name, and the parser stops only later.
    first = stop.line[0] if stop.line else stop.token
    if (first.type == "NAME" or not stop.line) and (hint := phrasebook.OPENING_WORDS.get(first.value)):
        return stop.says(f"`{first}` cannot stand here", hint, first)
    word = stop.token.value
    names_a_suit = bool(stop.rest) and stop.rest[0] in phrasebook.SUITS
    if word == "of" and stop.line and stop.line[-1].type == "NUMBER" and not names_a_suit:
        hint = f"write `top {stop.previous} of …`, or go through groups with `g in {stop.previous} of …`"
        return stop.says("`of` cannot stand here", hint)
    hint = phrasebook.WORDS_IN_LINE.get((stop.opening, word)) or phrasebook.INNER_WORDS.get(word)
    return stop.says(f"{stop.found} cannot stand here", hint) if stop.line and hint else None


def _missing_feature(stop: _Stop) -> Diagnostic | None:
    """What a reader of other parts of the language would expect to work here too."""
    if stop.previous == "replace" and len(stop.line) == 1:
        hint = "write `replace def …`, `replace step …`"
        return stop.says("`replace` says what sort of thing it replaces", hint)
    if stop.previous == "let" and stop.line[-1].type == "NAME" and stop.token.type == "NAME":
        hint = "it stands in a step, or before the cases of a def; elsewhere name the value with a `def`"
        return stop.says("`let` cannot stand here", hint, stop.line[-1])
    if stop.token == "," and stop.wants("]"):
        hint = "for two, number the pairs: `4 * number(p) + number(s)`"
        return stop.says("there is room for one index", hint)
    if stop.previous == "if" and stop.wants("able"):
        return stop.says("a duty has no `if` blocks", "put the condition in its first line, after `when`")
    opens_a_selector = stop.previous in ("best", "first", "random", "split")
    if opens_a_selector and stop.line[-1].type == "NAME" and stop.rest[:1] == ["in"]:
        hint = f"write `({stop.previous} {stop.token} in …)`"
        return stop.says(f"`{stop.previous} …` needs brackets round it here", hint, stop.line[-1])
    rest_of_line = takewhile(lambda token: token.type != "_EOL", stop.rest)
    if stop.token == "if" and stop.line and any(token == "else" for token in rest_of_line):
        return stop.says("`… if … else …` needs brackets round it here", "write `(a if CONDITION else b)`")
    if stop.token == "for" and stop.line and stop.opening not in phrasebook.FORMS:
        return stop.says("a list needs brackets round it", "write `(… for x in …)`, or `sum(… for x in …)`")
    return None


def _no_declaration(stop: _Stop) -> Diagnostic:
    word = stop.token.value
    starts = sorted(grammar.spellings().get(kind, "") for kind in stop.accepted)
    is_statement = word in phrasebook.STATEMENTS or any(t in ("=", "+=", "chooses") for t in stop.rest[:5])
    hint = phrasebook.DECLARATION_WORDS.get(word) or ("" if is_statement else did_you_mean(word, starts))
    hint = hint or "indent it under `main:` or a `step`, or declare something, as with `var`"
    return stop.says(f"a line in the first column cannot start with {stop.found}", hint)


def _equals(stop: _Stop) -> Diagnostic | None:
    if stop.token == "=" and stop.wants("=="):
        return stop.says("`=` gives a value, and cannot compare two", "write `==`")
    if stop.token == "==" and stop.wants("="):
        return stop.says("`==` compares two values, and cannot give one", "write `=`")
    is_comparison = [token.value == "==" or token.type == "COMPARE" for token in (stop.token, *stop.line)]
    if is_comparison[0] and any(is_comparison[1:]) and stop.wants("and"):
        return stop.says("comparisons cannot be chained", "join two with `and`: `1 < x and x < 5`")
    return None


def _bad_name(stop: _Stop) -> Diagnostic | None:
    if stop.token.type == "CARD" and "NAME" in stop.accepted:
        if stop.opening == "expect" or stop.opening.isdigit():
            hint = f"write it like `play {stop.token}`"
            return stop.says("a move starts with the name of its action", hint)
        hint = "a name starts with a letter, and is not all in capitals"
        return stop.says(f"{stop.found} reads as a card, not a name", hint)
    is_naming = len(stop.line) == 2 and stop.opening in phrasebook.NAMING and stop.line[1].type == "NAME"
    words = [t for t in (stop.token, *stop.rest[:1]) if t != "-"][:1]
    if is_naming and words and words[0].type == "NAME" and any(t in (":", "=", "(") for t in stop.rest[:3]):
        return stop.says("a name is a single word", f"write `{stop.previous}_{words[0]}`")
    return None


def _fraction(stop: _Stop) -> Diagnostic | None:
    if stop.token.type == "NUMBER" and stop.previous == ".":
        return stop.says("there are only whole numbers", "count in smaller units, such as halves")
    return None


def _unfinished(stop: _Stop) -> Diagnostic | None:
    if stop.token.type == "_DEDENT" and stop.wants("otherwise"):
        return stop.says("no case covers the rest", "end the def with a line `otherwise …`")
    if stop.opening in ("must", "always") and len(stop.line) == 1:
        return stop.says(f"`{stop.opening}` needs a `:` after it", f"write `{stop.opening}: …`")
    if stop.token.type != "_EOL":
        return None
    if stop.previous == ":" and stop.wants("("):
        return stop.says("the line ends after `:`", "go on in the same line, or in `( … )` that open here")
    if stop.wants(":") and stop.opening in phrasebook.BLOCKS:
        return stop.says("this line needs a `:` at its end", "add `:`")
    if stop.wants("else") and stop.opening != "require":
        return stop.says("this `if` has no `else`", "a value reads `a if CONDITION else b`")
    if stop.previous in _OPERATORS:
        return stop.says(f"the line ends after `{stop.previous}`", "to go on over lines, use `( … )`")
    return None


def _misspelt_keyword(stop: _Stop) -> Diagnostic | None:
    """Either this word, or the one that began the line and was taken for a name."""
    if stop.token.type in ("NAME", "CARD"):
        words = (grammar.spellings().get(kind, "") for kind in stop.accepted)
        if len(stop.token) > 3 and (hint := did_you_mean(stop.token, (w for w in words if len(w) > 3))):
            return stop.says(f"did not expect {stop.found} here", hint)
    first = stop.previous
    if len(stop.line) == 1 and first not in grammar.keywords() and stop.token.type not in _LAYOUT:
        hint = did_you_mean(first, phrasebook.STATEMENTS)
        return stop.says(f"no line starts with `{first}`", hint, stop.line[0]) if hint else None
    return None


def _in_general(stop: _Stop) -> Diagnostic:
    is_in_brackets = stop.wants(")") or stop.wants("]")
    wanted = _wanted(stop)
    if stop.opening in phrasebook.FORMS and not is_in_brackets:
        hint = f"it reads like `{phrasebook.FORMS[stop.opening]}`"
    elif not stop.line and (word := next(filter(stop.wants, phrasebook.LINES), None)):
        hint = phrasebook.LINES[word]
    elif 0 < len(wanted) <= _MOST_SUGGESTIONS:
        hint = f"expected {' or '.join(wanted)}"
    else:
        hint = "remove it, or put an operator before it" if stop.line else "no line here can start with it"
    return stop.says(f"did not expect {stop.found} here", hint)


def _wanted(stop: _Stop) -> list[str]:
    if {"NUMBER", "TRUE"} <= stop.accepted:
        return ["a value" if stop.line or not stop.wants("move") else "a statement"]
    signs = {grammar.spellings().get(kind) for kind in stop.accepted} - {None, *_OPERATORS}
    # After a whole value, nearly any joining word could follow; what closes the phrase says more.
    closers = signs & {")", "]", ",", ":"}
    signs = closers if stop.wants("+") else signs
    words = [text for kind, text in (_CLASSES | _LAYOUT).items() if kind in stop.accepted]
    return [*sorted(f"`{sign}`" for sign in signs), *words]


# The first that has something to say wins.
_RULES = [_foreign_sign, _stray_character, _indentation, _misplaced_prose, _foreign_word, _missing_feature]
_RULES += [_equals, _bad_name, _fraction, _unfinished, _misspelt_keyword]
