"""`cardproof docs`, and what its pages say."""

import lzma
import re
from urllib.parse import unquote

import pytest
import z3

from support.command import cardproof
from support.rulebooks import DUEL, MARKUP, soup, text_of
from support.rulesets import write_rules


def claim(page, anchor):
    return page.select_one(f".cp-claim:has(#{anchor})")


def test_a_rulebook_has_every_part(site):
    page = soup(site / "duel.html")
    assert [text_of(title).rstrip("¶") for title in page.select("article h2")] == [
        "Players and cards",
        "How to play",
        "Who can see what",
        "Examples",
        "Where the traditional rules are silent",
        "How it plays",
        "What is guaranteed",
        "Reference",
    ]
    assert "Żółć, Übermut и пьяница." in text_of(page)
    assert len(page.select(".cp-pack .cp-card")) == 8
    assert page.select_one("#duel-rule-dealing details .highlight .k")
    assert re.search("100,000 games with 2 players.*uniform bot", text_of(page.find(id="duel-how-it-plays")))
    assert len(page.select(".cp-statistics:not(.cp-other-table) .cp-shares .cp-column")) == 2


def test_an_example_is_drawn_and_told(site):
    example = soup(site / "duel.html").select_one(".cp-example")
    hands = [[card["title"] for card in held.select(".cp-card")] for held in example.select(".cp-holding")]
    assert hands == [["jack of hearts", "ace of spades"], ["queen of hearts"]]
    assert [text_of(beat) for beat in example.select("li")] == [
        "Seat 0 may only lay J♥ or A♠.",
        "Seat 0: lay J♥",
        "Seat 0's hand has 1 card and J♥ is on the table.",
    ]


def test_a_proved_claim_has_a_certificate_for_each_table(site):
    proved = claim(soup(site / "duel.html"), "duel-claim-ten-at-most")
    assert text_of(proved.select_one(".cp-finding")).startswith("proved for 2 or 3 players")
    links = proved.select("a[href$='.smt2.xz']")
    assert len(links) == 2
    for link in links:
        context = z3.Context()
        text = lzma.decompress((site / link["href"]).read_bytes()).decode()
        answers = z3.Z3_eval_smtlib2_string(context.ref(), text)
        assert set(re.findall(r"(?m)^(?:un)?sat$", answers)) == {"unsat"}


def test_a_counterexample_can_be_read_and_replayed(site):
    refuted = claim(soup(site / "duel.html"), "duel-claim-table-stays-bare")
    assert text_of(refuted.select_one(".cp-verdict")) == "refuted"
    assert len(refuted.select("li.cp-move")) == 2
    saved = site.parent / "saved.json"
    saved.write_bytes((site / refuted.select_one("a[href$='.json']")["href"]).read_bytes())
    assert "Seat 1: lay" in cardproof("replay", saved).stdout


def test_a_variant_says_which_guarantees_still_hold(site):
    rows = dict(text_of(row).split(": ") for row in soup(site / "encore.html").select(".cp-standings p")[1:])
    assert "Stock left" in rows["Still hold"]
    assert rows["No longer hold"] == "One each."
    assert rows["Restated for this variant"] == "Ten at most.", "its formula is the same, but not its numbers"
    assert "Withdrawn" not in rows, "what was never true is no guarantee"


def test_an_authors_text_stays_text(site):
    for path in site.glob("*.html"):
        page = soup(path)
        assert not page.select("img, #injected, [onmouseover], article script, article i:not(.icon)"), path
    page = soup(site / "i-marked-up.html")
    assert text_of(page.h1).rstrip("¶") == text_of(page.select_one(".cp-aim")) == MARKUP
    assert ".. raw:: html" in text_of(page)


def test_every_link_leads_somewhere_and_no_path_of_this_machine_is_published(site):
    pages = {path.name: soup(path) for path in site.glob("*.html")}
    for name, page in pages.items():
        ids = [element["id"] for element in page.select("article [id]")]
        assert len(ids) == len(set(ids))
        for link in page.select("article a[href]"):
            target, _, anchor = unquote(link["href"]).partition("#")
            assert (site / (target or name)).is_file()
            assert not anchor or pages[target or name].find(id=anchor), link
    for path in filter(lambda path: path.is_file(), site.rglob("*")):
        assert str(site.parent).encode() not in path.read_bytes(), path


@pytest.mark.parametrize(
    ("games", "complaint"),
    [
        (["nonesuch"], "no file or bundled ruleset"),
        (["tricks"], "a library"),
        (["a/duel.cards", "b/duel.cards"], "two of these rulesets are called `duel`"),
        (["a/endless.cards"], "runs itself"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, monkeypatch, games, complaint):
    monkeypatch.chdir(tmp_path)
    for folder in (tmp_path / "a", tmp_path / "b"):
        folder.mkdir()
        write_rules(folder, DUEL, "duel")
        write_rules(folder, DUEL + "after dealing:\n    dealing\n", "endless")
    done = cardproof("docs", *games, "-o", "site", "--no-verify")
    assert done.status == 2 and complaint in done.stderr
    assert not (tmp_path / "site").exists()


def test_a_game_may_be_called_like_a_page_of_the_site(tmp_path):
    game = write_rules(tmp_path, DUEL.replace('    """Put a card face up."""\n', ""), "index")
    done = cardproof("docs", game, "-o", tmp_path / "site", "--no-verify", "--no-cache", "--json")
    assert done.json["pages"] == {"index": str(tmp_path / "site" / "index-rules.html")}
    assert done.status == 0 and "action `lay` has no prose" in done.stderr
    assert (
        soup(tmp_path / "site" / "index.html")
        .select_one(".cp-entry a")["href"]
        .startswith("index-rules.html")
    )
    assert {text_of(v) for v in soup(tmp_path / "site" / "index-rules.html").select(".cp-verdict")} == {
        "not checked"
    }
