"""The pages in headless Chromium, opened from disk."""

import re

import pytest
from playwright.sync_api import expect

from support.browser import browsing, needs_chromium

pytestmark = needs_chromium

STORY = ".cp-claim:has(#duel-claim-table-stays-bare) .cp-story"


@pytest.fixture(scope="module")
def visit(site):
    with browsing(site) as opened:
        yield opened


def test_a_counterexample_steps_both_ways_by_mouse_and_keyboard(visit):
    with visit("duel.html") as page:
        story = page.locator(STORY)
        table = story.locator(".cp-holding", has_text="Table").locator(".cp-card")
        story.locator("summary").click()
        expect(story.locator(".cp-controls")).to_be_visible()
        expect(table).to_have_count(0)
        page.keyboard.press("End")
        expect(table).to_have_count(2)
        story.locator("li.cp-move").first.click()
        expect(table).to_have_count(1)
        assert table.get_attribute("title") == story.locator("[aria-current] .cp-card").get_attribute("title")
        for move, cards in (("ArrowRight", 2), ("ArrowLeft", 1), ("Back", 0), ("Forward", 1), ("Start", 0)):
            if move.startswith("Arrow"):
                page.keyboard.press(move)
            else:
                story.get_by_role("button", name=move).click()
            expect(table).to_have_count(cards)


def test_the_rules_can_be_narrowed_to_one_number_of_players(visit):
    with visit("duel.html") as page:
        dealing, peeking = page.locator("#duel-rule-dealing > p").first, page.locator("#duel-rule-peeking")
        for size, words, is_peeking in (("3", "2 cards each.", True), ("2", "3 cards each.", False)):
            page.get_by_role("button", name=size, exact=True).click()
            assert (dealing.inner_text(), peeking.is_visible()) == (f"Deal {words} ruling", is_peeking)
        page.get_by_role("button", name="Any").click()
        assert dealing.inner_text() == "Deal 3 cards each (2 for three players). ruling"


def test_a_ruling_unfolds_under_its_rule(visit):
    with visit("duel.html") as page:
        rule = page.locator("#duel-rule-dealing")
        assert "The rest stay in the stock." not in rule.inner_text()
        rule.get_by_role("link", name="ruling").click()
        assert "The rest stay in the stock." in rule.inner_text()


def test_all_can_be_read_with_scripts_off(visit):
    with visit("duel.html", java_script_enabled=False) as page:
        page.locator(f"{STORY} summary").click()
        expect(page.locator(f"{STORY} li.cp-move").last).to_be_visible()
        table = page.locator(f"{STORY} .cp-holding", has_text="Table")
        expect(table).to_have_text(re.compile("Table.*[♥♠] .[♥♠]"))
        formal = page.locator("#duel-rule-dealing pre")
        expect(formal).to_be_hidden()
        page.locator("#duel-rule-dealing summary").click()
        expect(formal).to_be_visible()


@pytest.mark.parametrize("address", ["index.html", "encore.html", "i-marked-up.html"])
def test_nothing_sticks_out_on_a_phone(visit, address):
    with visit(address, width=340) as page:
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        parts = page.locator("article :is(p, li, h1, svg)")
        assert max(parts.evaluate_all("all => all.map(e => e.getBoundingClientRect().right)")) <= 340


def test_on_a_phone_the_drawer_closes_and_links_can_be_hit(visit):
    with visit("duel.html", width=340, has_touch=True) as page:
        page.locator(".toc-header-icon").tap()
        page.locator(".toc-tree").get_by_role("link", name="What is guaranteed").tap()
        expect(page.locator("#__toc")).not_to_be_checked()
        targets = page.locator(
            "article :is(.cp-downloads a, .cp-see a, summary, button):visible, .toc-tree li li a"
        )
        sides = targets.evaluate_all(
            "all => all.map(e => e.getBoundingClientRect()).flatMap(r => [r.width, r.height])"
        )
        assert min(sides) >= 40


def test_text_is_light_and_cards_stay_white_in_dark_mode(visit):
    def brightness(selector, style):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{style}")
        return sum(map(int, colour.removeprefix("rgb(").rstrip(")").split(","))) / 3

    with visit("duel.html", color_scheme="dark") as page:
        assert brightness("body", "backgroundColor") < 60 < 180 < brightness(".cp-rule p", "color")
        assert brightness("svg .cp-zone", "fill") > 180
        assert (
            brightness(".cp-card:not(.cp-red)", "color")
            < 60
            < 220
            < brightness(".cp-card", "backgroundColor")
        )


def test_paper_has_the_rules_without_the_controls(visit):
    with visit("duel.html") as page:
        page.locator(f"{STORY} summary").click()
        page.emulate_media(media="print")
        expect(page.locator(".cp-pack")).to_be_visible()
        expect(page.locator("#duel-rule-dealing summary")).to_be_hidden()
        expect(page.locator(f"{STORY} .cp-controls")).to_be_hidden()
        expect(page.locator(".cp-sizes")).to_be_hidden()
        expect(page.locator(".skip-to-content")).to_be_hidden()


@pytest.mark.parametrize(
    ("word", "found"), [("ПЬЯНИЦА", "Duel"), ("zolc ubermut", "Duel"), ("onerror", "<img src=x")]
)
def test_search_finds_prose_in_any_script_and_runs_none_of_it(visit, word, found):
    with visit(f"search.html?q={word}") as page:
        expect(page.locator(".cp-results li").first).to_contain_text(found)
        assert page.locator(".cp-results img").count() == 0
        assert page.evaluate("window.hit") is None
