"""The reader's table and the search, in Chromium, in a Sphinx project of somebody's own."""

import pytest
from playwright.sync_api import expect

from support.browser import browsing, needs_chromium
from support.house_rules import HOUSE
from support.rulebooks import build
from support.rulesets import write_rules

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    tip = 'advice hoard on pick(p):\n    """Keep a red nine, and another red nine."""\n    if able: true\n'
    write_rules(folder, f'{HOUSE}\naction pick(p):\n    """Pick."""\n    show stock\n{tip}', "house")
    (folder / "house.rst").write_text(".. cards:rulebook:: house.cards\n")
    (folder / "index.rst").write_text("Club\n====\n\nWe meet at the Red Lion.\n\n.. toctree::\n\n   house\n")
    assert build(folder, cardproof_verify=True, html_show_search_summary=False).warnings == ""
    with browsing(folder / "_build" / "html") as opened:
        yield opened


def text(page, section):
    return page.locator(f"#house-{section}").inner_text()


def claim(page, name):
    """Its heading, and the verdicts that it shows."""
    box = page.locator(f".cp-claim:has(#house-claim-{name})")
    heading = box.evaluate("box => box.closest('section').querySelector('h3').firstChild.textContent")
    return heading, box.locator(".cp-verdict:visible").all_inner_texts()


def test_a_choice_is_kept_in_the_address_and_narrows_the_whole_page(visit):
    with visit("house.html") as page:
        whole = page.locator(".cp-rulebook").inner_text()
        assert claim(page, "four-are-left")[0] == "Not true"
        page.get_by_role("button", name="2", exact=True).click()
        assert page.url.endswith("house.html?players=2")
        page.reload()
        assert "Deal 2 each, and play for 20 beans." in text(page, "how-to-play")
        assert "sulks" not in text(page, "how-to-play")
        assert "The deal for two" in text(page, "examples") and "Three sulk" not in text(page, "examples")
        assert "At your table: 2." in text(page, "options")
        assert "2 players" in text(page, "how-it-plays") and "3 players" not in text(page, "how-it-plays")
        assert claim(page, "four-are-left") == ("True", ["proved"])
        assert "3 players" not in text(page, "what-is-guaranteed")

        page.get_by_role("button", name="3", exact=True).click()
        assert "Deal 1 each, and play for 10 beans." in text(page, "how-to-play")
        assert "3 players" in text(page, "how-it-plays") and "2 players" not in text(page, "how-it-plays")
        assert claim(page, "four-are-left") == ("Not true", ["refuted"])

        page.get_by_role("button", name="Show every table").click()
        assert (page.url.endswith("house.html"), page.locator(".cp-rulebook").inner_text()) == (True, whole)


def test_options_bring_in_their_rules_and_leave_no_guarantee_that_was_not_verified(visit):
    with visit("house.html?players=2&bonus=single") as page:
        assert "takes one more" in text(page, "how-to-play") and "yet another" not in text(
            page, "how-to-play"
        )
        assert claim(page, "first-is-ahead") == ("True", ["proved"])
        assert claim(page, "stock-lasts") == ("Not checked", ["not checked"])
        assert page.locator(".cp-charts:visible").count() == 0

        page.get_by_text("Choose your options").click()
        page.get_by_label("Peek").select_option("true")
        assert page.url.endswith("?players=2&bonus=single&peek=true")
        assert claim(page, "first-is-ahead") == ("Not checked", ["not checked"])
        page.get_by_label("Bonus").select_option("double")
        assert "yet another" in text(page, "how-to-play")
        assert page.locator(".cp-verdict.cp-proved:visible").count() == 0


def test_a_table_that_the_rules_refuse_is_said_to_be_so(visit):
    with visit("house.html?players=3&bonus=double&ration=2") as page:
        expect(page.locator(".cp-refusal")).to_contain_text("The pack is too small for that.")
        assert page.locator(".cp-verdict.cp-proved:visible").count() == 0


def test_a_bad_address_does_no_harm(visit):
    with visit("house.html?players=9&bonus=<img src=x>&peek=__proto__&constructor=1&ration=%ff#%") as page:
        expect(page.locator(".cp-stray")).to_contain_text("Players, Ration, Peek, Bonus")
        assert "sulks" in text(page, "how-to-play")
        assert page.locator(".cp-absent, .cp-rulebook img").count() == 0


def test_search_puts_rules_first_and_leaves_the_projects_own_results(visit):
    with visit("search.html?q=red+nines") as page:
        first = page.locator(".cp-results li").first
        assert " ".join(first.inner_text().split()) == "Peeking Rule in Żądło Everyone sees the red nine."
        first.get_by_role("link").click()
        expect(page.locator(":target")).to_contain_text("Everyone sees")
    with visit("search.html?q=zadlo") as page:
        expect(page.locator(".cp-results a").first).to_have_text("Żądło")
    with visit("search.html?q=lion") as page:
        expect(page.locator("ul.search a")).to_have_text("Club")
