"""The language server knows `wording` lines."""

from cardproof.lsp.analysis import analyse
from cardproof.lsp.describe import describe
from cardproof.lsp.phrases import explanation_at
from cardproof.syntax.diagnostics import Source

TEXT = """variant "Ours" of thousand
wording married(p, s) "{p} holds the marriage in {s}"
wording n of action bid "the bid"
"""


def test_hover_and_definitions_in_a_wording(tmp_path):
    path = tmp_path / "ours.cards"
    analysis = analyse(path, {path: Source(str(path), TEXT)})

    def hover(text):
        name = analysis.name_at(TEXT.index(text) + 1)
        return describe(analysis.ruleset, analysis.meaning(name), is_sound=True)

    assert not analysis.problems
    assert hover("married").endswith('In words: "{p} holds the marriage in {s}"')
    assert (hover("{s}"), hover(" n of")) == ("s: suit", "n: number")
    assert explanation_at(analysis, TEXT.index("wording") + 1).text.startswith("wording NAME")
