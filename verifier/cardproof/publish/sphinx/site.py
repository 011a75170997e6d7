"""Builds a finished site from rulesets alone."""

import io
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace, patch_docutils

from cardproof.check.ruleset import Ruleset
from cardproof.publish.content import wording
from cardproof.publish.sphinx.deliver import deliver
from cardproof.publish.sphinx.domain import pages
from cardproof.publish.sphinx.pages import write_pages
from cardproof.publish.sphinx.processes import end_with_parent, ending_children
from cardproof.syntax.diagnostics import CardproofError, Code, error

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
# An OSError, as Sphinx quotes it in a warning or in an error of its own.
_SYSTEM_ERROR = re.compile(r"(?:\[Errno |\wError\()(\d+)[\],]")
_SPHINX_PAGES = ("index", "genindex", "search")
_CONFIGURATION = {
    "extensions": ["cardproof.publish"],
    "html_theme": "furo",
    "html_title": "Rulebooks",
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_show_sphinx": False,
    "cardproof_search_site": True,
    "show_warning_types": False,
}
_INDEX = """\
Rulebooks
=========

.. cards:games::
   :about:

.. toctree::
   :hidden:

"""


class _PagesLost(SphinxError):
    """Sphinx may go on without a word when it loses a process."""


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
    try:
        with tempfile.TemporaryDirectory(prefix="cardproof-site-") as work:
            built = Path(work, "html")
            warnings = _build(rulesets, built, jobs, search, announce)
            deliver(built, folder)
    except OSError as problem:
        raise _no_room(problem.strerror) from None
    return warnings


def _build(
    rulesets: dict[str, Ruleset], built: Path, jobs: int, search: bool, announce: Callable[[Ruleset], None]
) -> list[str]:
    builder = os.getpid()

    def begin_page(_app: Sphinx, name: str, _text: list[str]) -> None:
        if name in rulesets:
            if os.getpid() != builder:
                end_with_parent()
            announce(rulesets[name])

    def require_every_page(_app: Sphinx, env: BuildEnvironment) -> None:
        if env.found_docs - env.all_docs.keys():
            raise _PagesLost

    parallel = min(jobs, len(rulesets))
    source, doctrees = built.with_name("source"), built.with_name("doctrees")
    settings = {**_CONFIGURATION, "_cardproof_files": write_pages(source, rulesets)}
    settings |= {"cardproof_verify": search, "_cardproof_jobs": jobs // parallel}
    entries = "".join(f"   {name}\n" for name in (*rulesets, "genindex"))
    (source / "index.rst").write_text(_INDEX + entries, encoding="utf-8")
    warnings = io.StringIO()
    try:
        with ending_children(), patch_docutils(None), docutils_namespace():
            app = Sphinx(source, None, built, doctrees, "html", settings, None, warnings, parallel=parallel)
            app.connect("source-read", begin_page)
            app.connect("env-updated", require_every_page)
            app.build()
    except (EOFError, _PagesLost):
        raise _cut_short() from None
    except SphinxError as problem:
        _refuse_system_errors(str(problem))
        raise
    told = _COLOURS.sub("", warnings.getvalue()).replace(f"{source}{os.sep}", "")
    # Sphinx only warns of a file that it could not write, and leaves a part of it.
    _refuse_system_errors(told)
    if any(old is None for page in pages(app.env).values() for _, _, old in page.sources):
        raise error(Code.RULE_FAILED, f"a rulebook could not be made\n{told.rstrip()}")
    if not all(_is_whole(built / f"{name}.html") for name in (*rulesets, *_SPHINX_PAGES)):
        raise _cut_short()
    return list(dict.fromkeys(told.splitlines()))


def _is_whole(page: Path) -> bool:
    return page.is_file() and page.read_bytes().rstrip().endswith(b"</html>")


def _refuse_system_errors(told: str) -> None:
    if found := _SYSTEM_ERROR.search(told):
        raise _no_room(os.strerror(int(found[1])))


def _no_room(cause: str | None) -> CardproofError:
    hint = "make room there, or name another folder in TMPDIR"
    return error(Code.FILE, f"cannot build the site in the temporary folder: {cause}", hint=hint)


def _cut_short() -> CardproofError:
    title = "a process that was making pages was ended from outside, perhaps for lack of memory"
    return error(Code.FILE, title, hint="try again with --jobs 1")
