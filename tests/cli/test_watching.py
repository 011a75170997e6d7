"""`verify --watch` when a file is saved in the middle of a run."""

import os
import subprocess
from pathlib import Path

import pytest

from support.command import COMMAND, eventually
from support.deciding import DRAWING, plant_in_workers
from support.rulesets import write_rules

# Only the first worker hangs.
HANGS_ONCE = "os.path.exists('worker') or (open('worker', 'w').write(str(os.getpid())), time.sleep(3600))"


def test_a_run_is_dropped_when_a_file_that_it_uses_is_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rules(tmp_path, DRAWING + "def goal = 7\nclaim drawn:\n    at end: n == goal\n")
    write_rules(tmp_path, 'variant "Mine" of tiny\n', "mine")
    planted = plant_in_workers(tmp_path, HANGS_ONCE, 0)
    monkeypatch.setenv("PYTHONPATH", str(planted), prepend=os.pathsep)
    arguments = "verify", "mine", "--watch", "--jobs", "1", "--claim", "drawn", "--timeout", "3000"
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert eventually(lambda: Path("worker").exists() and Path("worker").read_text())
            write_rules(tmp_path, DRAWING + "def goal = 4 + 4\nclaim drawn:\n    at end: n == goal\n")
            assert run.stderr.readline() == "A file has changed; starting again.\n"
            with pytest.raises(ProcessLookupError):
                os.kill(int(Path("worker").read_text()), 0)
            assert run.stderr.readline().startswith("Watching for changes")
        finally:
            run.terminate()
        report = run.stdout.read()
    assert "proved" in report
    assert "refuted" not in report
    assert "unknown" not in report
