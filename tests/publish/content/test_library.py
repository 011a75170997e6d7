"""What is kept between builds, and what is then not done again."""

import lzma
import shutil

import pytest

from cardproof.check.loader import load
from cardproof.publish.content import certified, how_it_plays, library, wording
from cardproof.syntax.files import cache_folder
from support.rulesets import write_rules

RULES = '''\
game "Draw"
"""Draw a card."""
use packs
players 2
pack tiny: jack to ace in [hearts]
pack tiny in stock
zone stock: pile, hidden
zone hand[player]: set, private
step dealing:
    """Deal one each."""
    shuffle stock
    deal 1 from stock to hand[p] for p in seats
main:
    """The ace wins."""
    dealing
    win best p in seats by count(c for c in hand[p] where c.rank == ace)
claim one_ace:
    """One ace at most is dealt."""
    after dealing: count(c for p in seats for c in hand[p] where c.rank == ace) <= 1
'''


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARDPROOF_CACHE", str(folder / "cache"))
        return folder, library.rulebook(load(write_rules(folder, RULES)), 1, search=True)


@pytest.fixture
def again(built, tmp_path, monkeypatch):
    """Makes the rulebook once more, with a copy of the first build's cache."""
    monkeypatch.setenv("CARDPROOF_CACHE", str(shutil.copytree(built[0] / "cache", tmp_path / "cache")))
    return lambda rules=RULES, search=True: library.rulebook(load(write_rules(built[0], rules)), 1, search)


def finding(book):
    return next(found for found in book.guarantees if found.rule.name == "one_ace").findings[0]


def forbidden(*_arguments, **_settings):
    raise AssertionError("this was done before")


def test_an_unchanged_rulebook_is_only_read(built, again, monkeypatch):
    monkeypatch.setattr(certified, "verify", forbidden)
    monkeypatch.setattr(library, "assemble", forbidden)
    assert finding(again()) == finding(built[1])
    assert b"(check-sat)" in lzma.decompress(finding(built[1]).certificate)


def test_new_prose_keeps_the_proofs_and_the_charts(built, again, monkeypatch):
    verify = certified.verify
    monkeypatch.setattr(
        certified, "verify", lambda ruleset, search, jobs: verify(ruleset, search=search, jobs=jobs)
    )
    monkeypatch.setattr(certified.lzma, "compress", forbidden)
    monkeypatch.setattr(how_it_plays, "simulate", forbidden)
    book = again(RULES.replace("Draw a card.", "Take a card.").replace("players 2", "# Two.\nplayers 2"))
    assert wording.as_text(book.rules.aim) == "Take a card."
    assert (finding(book), book.statistics) == (finding(built[1]), built[1].statistics)


def test_a_changed_rule_keeps_neither_verdict_nor_certificate(again):
    found = finding(again(RULES.replace("deal 1 from", "deal 2 from"), search=False))
    assert (found.verdict, found.certificate) == ("not checked", None)


def test_a_rulebook_does_not_outlive_its_evidence(again):
    for path in cache_folder().glob("evidence/*/*.json"):
        path.write_text("{}")
    found = finding(again(search=False))
    assert (found.verdict, found.certificate) == ("not checked", None)


@pytest.mark.parametrize("harm", ["another user's", "damaged"])
def test_a_copied_or_damaged_cache_is_not_believed(again, tmp_path, monkeypatch, harm):
    if harm == "damaged":
        for path in cache_folder().glob("rulebooks/*"):
            path.write_bytes(path.read_bytes().replace(b"proved", b"PROVED"))
    else:
        monkeypatch.setenv("CARDPROOF_KEY_FOLDER", str(tmp_path / "key"))

    def verify(_ruleset, **settings):
        raise InterruptedError(settings)

    monkeypatch.setattr(certified, "verify", verify)
    with pytest.raises(InterruptedError, match="'certificates': True"):
        again()
