"""Runs the `cardproof` command."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pexpect
import pytest
from click.testing import CliRunner

from cardproof.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "cardproof"]
LONG = os.environ.get("CARDPROOF_LONG") == "1"
long_test = pytest.mark.skipif(not LONG, reason="set CARDPROOF_LONG=1")


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


def cardproof(*arguments, input=None):
    """In this process, which is quick. An exception that would be a traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    return Outcome(result.exit_code, result.stdout, result.stderr)


def cardproof_process(*arguments, input="", cwd=None, env=None):
    """In a process of its own, with `env` added to the environment."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=input,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Outcome(done.returncode, done.stdout, done.stderr)


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.1)
    return False


def exit_status(child):
    child.expect(pexpect.EOF)
    child.close()
    assert "Traceback" not in child.before
    return child.exitstatus
