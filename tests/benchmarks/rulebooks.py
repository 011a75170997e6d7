"""How long the manual and all its rulebooks take to build with a warm cache, and how large they are.

Run it as `python tests/benchmarks/rulebooks.py`, after `make docs` has filled the cache.
Times are by the clock.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cardproof.syntax.files import cache_folder

DOCS = Path(__file__).resolve().parents[2] / "docs"
FIVE_GAMES = ("war", "kings", "linger-longer", "rote-neun", "thousand")


def seconds(*arguments):
    start = time.monotonic()
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - start


def megabytes(folder, pattern="*"):
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file()) / 1e6


def describe(site):
    largest = sorted(site.rglob("*.html"), key=lambda page: -page.stat().st_size)[:3]
    print(f"  {megabytes(site):.1f} MB, of which certificates {megabytes(site, '*.xz'):.1f} MB")
    print(
        "  largest pages:", ", ".join(f"{page.name} {page.stat().st_size / 1e3:.0f} kB" for page in largest)
    )


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build = "sphinx", "-W", "-j", 2, "-d", folder / "doctrees", DOCS, folder / "all"
        print(f"make docs, from an empty folder: {seconds(*build):.0f} s")
        describe(folder / "all")
        print(f"make docs again: {seconds(*build):.0f} s")
        print(f"the five games: {seconds('cardproof', 'docs', *FIVE_GAMES, '-o', folder / 'five'):.0f} s")
        describe(folder / "five")
    print(f"the cache: {megabytes(cache_folder()):.0f} MB")


if __name__ == "__main__":
    main()
