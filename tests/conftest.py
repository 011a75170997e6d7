"""Keeps the tests away from the user's cache and its key, and makes property tests repeatable."""

import os
import shutil
import signal
import tempfile

import pytest
from hypothesis import settings

settings.register_profile("cardproof", derandomize=True, deadline=None, database=None)
settings.load_profile("cardproof")


def pytest_configure(config):
    # A run that a shell starts in the background ignores Ctrl-C, and so would the commands under test.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Workers and child processes inherit the variable, so the whole session shares one cache.
    if not hasattr(config, "workerinput"):
        folder = tempfile.mkdtemp(prefix="cardproof-tests-")
        os.environ["CARDPROOF_CACHE"] = os.path.join(folder, "cache")
        os.environ["CARDPROOF_KEY_FOLDER"] = os.path.join(folder, "key")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """What `verify` prints in this process is not to depend on how busy the machine is."""
    monkeypatch.setattr("cardproof.cli.reports.progress._PATIENCE", float("inf"))
    monkeypatch.setattr("cardproof.prove.under_way._FIRST_LOOK", float("inf"))
