"""`cardproof verify` at a terminal: progress, Ctrl-C, the time limit and --watch."""

import os
import re
import signal
import subprocess

import pexpect
import pytest

from support.command import COMMAND, cardproof, eventually, exit_status
from support.deciding import DRAWING, plant_in_workers
from support.rulesets import write_rules

HANGS = "open('worker', 'w').write(str(os.getpid())), time.sleep(3600)"


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rules(tmp_path, DRAWING)
    children = []

    def spawn(*arguments, **env):
        inherited = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "COLUMNS")}
        arguments = [*COMMAND[1:], "verify", "tiny", "--jobs", "1", *arguments]
        environment = {**inherited, "TERM": "xterm", **env}
        children.append(
            pexpect.spawn(COMMAND[0], arguments, 120, env=environment, encoding="utf-8", dimensions=(24, 60))
        )
        return children[-1]

    yield spawn
    for child in children:
        child.close(force=True)


def has_ended(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_progress_is_shown_and_no_worker_outlives_the_command(start, tmp_path, stop):
    planted, pid = plant_in_workers(tmp_path, HANGS, 1), tmp_path / "worker"
    child = start("--claim", "n < 1", "--claim", "n < 9", "--no-cache", PYTHONPATH=str(planted))
    child.expect(r"Deciding claims[^\r]*1/2")
    assert eventually(lambda: pid.exists() and pid.read_text())
    child.kill(stop)
    if stop == signal.SIGINT:
        assert exit_status(child) == 130
        assert child.before.rstrip().endswith("Stopped.")
        assert "\x1b[?25h" in child.before, "the cursor is shown again"
    assert eventually(lambda: has_ended(int(pid.read_text())))


def test_a_pipe_gets_a_verdict_while_its_table_is_at_work_and_ctrl_c_reports_it(tmp_path):
    planted, rules = plant_in_workers(tmp_path, HANGS, 1), write_rules(tmp_path, DRAWING)
    asked = "--claim=n < 1", "--claim=at end: chance AS in hand[0]"
    command = [*COMMAND, "verify", rules, *asked, "--no-cache", "--timeout=600"]
    path = os.pathsep.join(filter(None, [str(planted), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": path}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path, env=environment) as child:
        first = child.stdout.readline()
        child.send_signal(signal.SIGINT)
        report = child.stdout.read()
    assert re.fullmatch(r"after \d+ s: .*: refuted n < 1\.\n", first)
    assert "  refuted   n < 1\n" in report
    assert "1 refuted, 1 not reached; 1 not as claimed." in report
    assert child.returncode == 130


def test_watch_runs_again_on_every_save_and_survives_a_mistake(start, tmp_path):
    claim = 'claim eight:\n    """{words}"""\n    at end: n == {value}\n'
    words = "In the end the first seat has drawn every one of the eight cards of this small pack."

    def save(value):
        write_rules(tmp_path, DRAWING + claim.format(words=words, value=value))

    def shown():
        child.expect_exact("Watching for changes")
        return re.sub(r"\x1b\[[\d;?]*\w", "", child.before)

    save(8)
    child = start("--watch", "--claim", "eight")
    assert re.search(r"  proved    eight  In the end .{23,30}\r\n {12}\w.*\s+pack\.", shown())
    save("eihgt")
    assert "nothing is called `eihgt`" in shown()
    save(7)
    assert re.search(r"n is 8,\s+not\s+7\.", shown())
    child.sendintr()
    assert exit_status(child) == 0


def test_a_claim_that_runs_out_of_time_is_unknown(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "cache"))
    arguments = "verify", write_rules(tmp_path, DRAWING), "--claim", "at end: n == 8"
    done = cardproof(*arguments, "--timeout", 1e-9)
    assert done.status == 3
    assert "  unknown   at end: n == 8\n            The time limit was reached.\n" in done.stdout
    assert "1 unknown; nothing contradicted, but not all settled." in done.stdout
    # The cache does not hold that against the next run.
    assert cardproof(*arguments).status == 0
