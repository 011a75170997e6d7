import pytest
from pygments.token import Comment, Error, Keyword, Name, String, Text

from cardproof.check.imports import bundled
from cardproof.publish.lexer import CardsLexer


def test_every_bundled_file_is_read_whole():
    for path in bundled().values():
        text = path.read_text(encoding="utf-8")
        tokens = list(CardsLexer().get_tokens(text))
        assert "".join(piece for _, piece in tokens) == text
        assert Error not in dict(tokens)


def test_words_are_told_apart():
    text = 'step total:\n    """Deal {n} if able."""\n    move 10H to stock  # why\n'
    kinds = {piece.strip(): kind for kind, piece in CardsLexer().get_tokens(text)}
    expected = {
        "step": Keyword,
        "total": Name.Function,
        "{n}": String.Interpol,
        "if able.": String.Doc,
        "10H": Name.Constant,
        "to": Keyword,
        "stock": Text,
        "# why": Comment.Single,
    }
    assert {piece: kinds[piece] for piece in expected} == expected


@pytest.mark.parametrize(
    ("line", "keywords"),
    [
        ("turn(p)", ""),
        ("turn top of stock face up", "turn top of face up"),
        ("move card to table face down", "move to face down"),
        ("seen = face + split", ""),
        ("zone z: set, seen by left(0)", "zone seen by"),
        ("let x = random c in split", "let random in"),
        ("random QS", "random"),
        ("together p in seats: p may tell", "together in may"),
        ("tell score to p", "tell to"),
        ("at end: chance 0 in winners is 1/2", "at end chance in is"),
        ("chance = is + chance mod 2", "mod"),
        ("tell chooses bid", "chooses"),
    ],
)
def test_a_new_word_is_a_keyword_only_in_its_phrase(line, keywords):
    tokens = CardsLexer().get_tokens(f"    {line}\n")
    assert " ".join(piece for kind, piece in tokens if kind is Keyword) == keywords
