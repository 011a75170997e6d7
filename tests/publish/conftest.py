import pytest

from support.command import cardproof
from support.rulebooks import write_duel


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The site of Duel, of a variant, and of a game whose every word tries to be markup."""
    folder = tmp_path_factory.mktemp("rulebooks")
    done = cardproof("docs", *write_duel(folder), "-o", folder / "site", "--jobs", 1)
    assert (done.status, done.stdout.split(".")[0]) == (0, "Wrote 3 rulebooks"), done.stderr
    assert "WARNING" not in done.stderr
    return folder / "site"
