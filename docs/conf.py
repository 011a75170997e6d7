"""The manual, and a rulebook for every bundled game and variant.

With the tag `quick` there is only the rulebook that the manual links to, and no proof is searched for.
"""

from importlib.metadata import version as installed_version
from pathlib import Path

from cardproof.check.loader import load
from cardproof.publish.sphinx.pages import bundled_rulesets, write_pages

_is_quick = "quick" in tags  # noqa: F821 (Sphinx provides it)

project = html_title = "cardproof"
release = installed_version("cardproof")
extensions = ["myst_parser", "cardproof.publish"]
exclude_patterns = ["_build"]
myst_heading_anchors = 3
cardproof_verify = not _is_quick
cardproof_search_site = True
html_theme = "furo"
html_copy_source = html_show_copyright = html_show_sphinx = False

_here = Path(__file__).parent
_pages = {
    f"games/{'variants/' * (ruleset.roots[0].header.kind == 'variant')}{ruleset.name}": ruleset
    for ruleset in ([load("thousand")] if _is_quick else bundled_rulesets())
}
_cardproof_files = write_pages(_here, _pages)
_written = [*_pages]
if _is_quick:
    # Sphinx warns of a list of contents with no page in it, and that warning cannot be silenced.
    _written.append("games/variants/left-out")
    (_here / "games/variants").mkdir(exist_ok=True)
    (_here / f"{_written[-1]}.rst").write_text("Left out of this build\n======================\n")
# A page stays on disk when its game is renamed or removed.
exclude_patterns += [
    name
    for path in _here.glob("games/**/*.rst")
    if (name := path.relative_to(_here).as_posix()).removesuffix(".rst") not in _written
]
