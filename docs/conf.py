"""The manual, and a rulebook for every bundled game and variant."""

from importlib.metadata import version as installed_version
from pathlib import Path

from cardproof.publish.sphinx.pages import bundled_rulesets, write_pages

project = html_title = "cardproof"
release = installed_version("cardproof")
extensions = ["myst_parser", "cardproof.publish"]
exclude_patterns = ["_build"]
myst_heading_anchors = 3
cardproof_verify = True
html_theme = "furo"
html_copy_source = html_show_copyright = html_show_sphinx = False

_here = Path(__file__).parent
_pages = {
    f"games/{'variants/' * (ruleset.roots[0].header.kind == 'variant')}{ruleset.name}": ruleset
    for ruleset in bundled_rulesets()
}
_cardproof_files = write_pages(_here, _pages)
# A page stays on disk when its game is renamed or removed.
exclude_patterns += [
    name
    for path in _here.glob("games/**/*.rst")
    if (name := path.relative_to(_here).as_posix()).removesuffix(".rst") not in _pages
]
