from pygments.token import Comment, Error, Keyword, Name, String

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
        "stock": Name,
        "# why": Comment.Single,
    }
    assert {piece: kinds[piece] for piece in expected} == expected
