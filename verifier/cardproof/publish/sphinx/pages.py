"""Source pages for a list of rulesets. They name each ruleset by a key, so no path ends up in markup."""

from collections.abc import Mapping
from pathlib import Path

from cardproof.check.imports import bundled
from cardproof.check.loader import load_paths
from cardproof.check.ruleset import Ruleset


def bundled_rulesets() -> list[Ruleset]:
    """Every bundled game and variant. A library's rules appear in the games that use them."""
    loaded = (load_paths([path]) for path in bundled().values())
    return [ruleset for ruleset in loaded if not ruleset.is_library]


def write_pages(folder: Path, rulesets: Mapping[str, Ruleset]) -> dict[str, list[str]]:
    """One page for each key. Returns the value for `_cardproof_files` in conf.py."""
    files = {}
    for key, ruleset in rulesets.items():
        page, text = folder / f"{key}.rst", f".. cards:rulebook:: {key}\n"
        page.parent.mkdir(parents=True, exist_ok=True)
        if not page.exists() or page.read_text(encoding="utf-8") != text:
            page.write_text(text, encoding="utf-8")
        files[key] = [str(Path(root.source.name).absolute()) for root in ruleset.roots]
    return files
