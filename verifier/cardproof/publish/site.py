"""Builds a finished site from rulesets alone."""

import io
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from cardproof.check.ruleset import Ruleset
from cardproof.publish import wording
from cardproof.publish.deliver import deliver
from cardproof.publish.domain import pages
from cardproof.publish.pages import write_pages
from cardproof.syntax.diagnostics import Code, error

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_SPHINX_PAGES = ("index", "genindex", "search")
_CONFIGURATION = {
    "extensions": ["cardproof.publish"],
    "html_theme": "furo",
    "html_title": "Rulebooks",
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_show_sphinx": False,
    # A browser does not let a page that is opened from disk fetch the others.
    "html_show_search_summary": False,
    "show_warning_types": False,
}
_INDEX = """\
Rulebooks
=========

.. cards:games::

.. toctree::
   :hidden:

"""


def page_names(rulesets: Sequence[Ruleset]) -> dict[str, Ruleset]:
    """Each ruleset by the name of its page."""
    named: dict[str, Ruleset] = {}
    for ruleset in rulesets:
        if twin := next((other for other in named.values() if other.name == ruleset.name), None):
            if _paths(twin) == _paths(ruleset):
                continue
            hint = f"they are {_paths(twin)[0]} and {_paths(ruleset)[0]}; rename one"
            raise error(Code.COLLISION, f"two of these rulesets are called `{ruleset.name}`", hint=hint)
        name = wording.slug(ruleset.name)[:120] or "game"
        while name in named or name in _SPHINX_PAGES:
            name += "-rules"
        named[name] = ruleset
    return named


def _paths(ruleset: Ruleset) -> list[Path]:
    return [Path(root.source.name).resolve() for root in ruleset.roots]


def build_site(
    rulesets: dict[str, Ruleset], folder: Path, jobs: int, search: bool, announce: Callable[[Ruleset], None]
) -> list[str]:
    """Returns the warnings. `folder` is left as it was unless every page could be made."""

    def begin_page(_app: Sphinx, name: str, _text: list[str]) -> None:
        if name in rulesets:
            announce(rulesets[name])

    parallel = min(jobs, len(rulesets))
    with tempfile.TemporaryDirectory(prefix="cardproof-site-") as work:
        source, built, doctrees = (Path(work, name) for name in ("source", "html", "doctrees"))
        settings = {**_CONFIGURATION, "_cardproof_files": write_pages(source, rulesets)}
        settings |= {"cardproof_verify": search, "_cardproof_jobs": jobs // parallel}
        entries = "".join(f"   {name}\n" for name in (*rulesets, "genindex"))
        (source / "index.rst").write_text(_INDEX + entries, encoding="utf-8")
        warnings = io.StringIO()
        with patch_docutils(None), docutils_namespace():
            app = Sphinx(source, None, built, doctrees, "html", settings, None, warnings, parallel=parallel)
            app.connect("source-read", begin_page)
            app.build()
        told = _COLOURS.sub("", warnings.getvalue()).replace(f"{source}/", "")
        if any(old is None for page in pages(app.env).values() for _, _, old in page.sources):
            raise error(Code.RULE_FAILED, f"a rulebook could not be made\n{told.rstrip()}")
        deliver(built, folder)
    return list(dict.fromkeys(told.splitlines()))
