"""Highlighting for .cards files."""

import json
from typing import ClassVar

from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

from cardproof.check.names import BUILT_IN_FUNCTIONS, BUILT_IN_VALUES
from cardproof.syntax.files import data_folder


def _keywords() -> list[str]:
    """The patterns that editors go by. A word such as `turn` is a keyword only within its phrase."""
    grammar = json.loads((data_folder("grammar") / "cards.tmLanguage.json").read_text(encoding="utf-8"))
    scopes = ("constant.language", "storage.type", "keyword.control", "keyword.operator.word")
    rules = grammar["repository"]["expression"]["patterns"]
    return [rule["match"] for rule in rules if rule["name"].startswith(scopes)]


class CardsLexer(RegexLexer):
    """What has no colour is plain `Text`: a tag around each space and name would be a fifth of a page."""

    name = "Cardproof"
    aliases: ClassVar = ["cards"]
    filenames: ClassVar = ["*.cards"]
    tokens: ClassVar = {
        "root": [
            (r"\s+", Text),
            (r"#.*", Comment.Single),
            (r'"""', String.Doc, "prose"),
            (r'"[^"\n]*"', String),
            (r"(def|step|action|duty|advice|claim) +(?=\w)", Keyword, "defined"),
            *((pattern, Keyword) for pattern in _keywords()),
            (words([*BUILT_IN_FUNCTIONS, *BUILT_IN_VALUES, "inherited"], suffix=r"\b"), Name.Builtin),
            (r"[0-9A-Za-z]{1,2}[♣♦♥♠]|([0-9]+[A-Za-z]{1,2}|[A-Z][A-Z0-9]*)\b", Name.Constant),
            (r"[0-9]+", Number.Integer),
            (r"\w+", Text),
            (r"[-+*/=<>!|?]+", Operator),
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
