"""Keeps the tests out of the user's cache, and makes property tests repeatable."""

import os
import shutil
import tempfile

from hypothesis import settings

settings.register_profile("cardproof", derandomize=True, deadline=None, database=None)
settings.load_profile("cardproof")


def pytest_configure(config):
    # Workers and child processes inherit the variable, so the whole session shares one cache.
    if not hasattr(config, "workerinput"):
        folder = os.environ["CARDPROOF_CACHE"] = tempfile.mkdtemp(prefix="cardproof-tests-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
