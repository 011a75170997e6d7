"""Highlighting for .cards files."""

from typing import ClassVar

from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

from cardproof.check.names import BUILT_IN_FUNCTIONS, BUILT_IN_VALUES
from cardproof.syntax.grammar import keywords


class CardsLexer(RegexLexer):
    name = "Cardproof"
    aliases: ClassVar = ["cards"]
    filenames: ClassVar = ["*.cards"]
    tokens: ClassVar = {
        "root": [
            (r"\s+", Whitespace),
            (r"#.*", Comment.Single),
            (r'"""', String.Doc, "prose"),
            (r'"[^"\n]*"', String),
            (r"(def|step|action|duty|advice|claim) +(?=\w)", Keyword, "defined"),
            (words(keywords(), suffix=r"\b"), Keyword),
            (words([*BUILT_IN_FUNCTIONS, *BUILT_IN_VALUES, "inherited"], suffix=r"\b"), Name.Builtin),
            (r"[0-9A-Za-z]{1,2}[♣♦♥♠]|([0-9]+[A-Za-z]{1,2}|[A-Z][A-Z0-9]*)\b", Name.Constant),
            (r"[0-9]+", Number.Integer),
            (r"\w+", Name),
            (r"[-+*/=<>!|?]+", Operator),
            (r"[()\[\],.:]", Punctuation),
            (r".", Text),
        ],
        "defined": [(r"\w+", Name.Function, "#pop")],
        "prose": [
            (r'"""', String.Doc, "#pop"),
            (r"\{\{|\}\}", String.Doc),
            (r'\{[^{}"]*\}', String.Interpol),
            (r'[^{"]+|[{"]', String.Doc),
        ],
    }
