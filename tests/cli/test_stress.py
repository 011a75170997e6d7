"""Signals, full disks and odd file names: one clear line, the documented status, and nothing left or lost."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from cardproof.publish.sphinx import site
from support.command import COMMAND, cardproof, eventually
from support.deciding import DRAWING, plant_in_workers
from support.rulesets import write_rules

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use /proc and /dev/full")

HANGS = "open(f'busy-{os.getpid()}-{os.getppid()}', 'w').close(), time.sleep(3600)"
DOCS = "docs", "tiny", "other", "-o", "site", "--jobs", "2", "--no-cache"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("tiny", "other"):
        write_rules(tmp_path, DRAWING, name)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))


@pytest.fixture
def start():
    started = []

    def spawn(*arguments, command=COMMAND):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen([*command, *arguments], **pipes, encoding="utf-8"))
        return started[-1]

    yield spawn
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def hanging(tmp_path, monkeypatch):
    """Makes solvers hang. Gives a function that waits for so many, and names each with its parent."""
    planted = plant_in_workers(tmp_path, HANGS, 0)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(planted), *filter(None, sys.path)]))

    def busy(count):
        assert eventually(lambda: len(list(tmp_path.glob("busy-*"))) >= count)
        return [tuple(map(int, path.name.split("-")[1:])) for path in tmp_path.glob("busy-*")]

    return busy


def is_running(pid):
    with suppress(OSError):
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    return False


def ending(process):
    """Its children share its standard error, so this waits for them too."""
    said = process.communicate(timeout=60)[1].splitlines()
    return process.returncode, [line for line in said if not line.startswith("Verifying")]


@pytest.mark.parametrize(
    ("arguments", "solvers", "stop", "expected"),
    [
        (("verify", "tiny", "--no-cache"), 1, signal.SIGTERM, (143, ["Stopped."])),
        (("verify", "tiny", "--no-cache", "--watch"), 1, signal.SIGHUP, (129, ["Stopped."])),
        (DOCS, 2, signal.SIGTERM, (143, ["Stopped."])),
        (DOCS, 2, signal.SIGKILL, (-signal.SIGKILL, [])),
    ],
    ids=["verify", "watch", "docs", "docs killed"],
)
def test_a_signal_leaves_nothing_behind(start, hanging, arguments, solvers, stop, expected):
    process = start(*arguments)
    pids = [pid for family in hanging(solvers) for pid in family]
    process.send_signal(stop)
    assert ending(process) == expected
    assert eventually(lambda: not any(map(is_running, pids)))
    assert stop == signal.SIGKILL or os.listdir("temporary") == []
    assert not Path("site").exists()


def test_a_game_that_is_hung_up_on_is_kept(start):
    process = start("play", "tiny", "--save", "kept.json")
    assert process.stdout.readline()
    process.send_signal(signal.SIGHUP)
    assert (process.wait(60), process.stderr.read()) == (129, "Stopped.\n")
    assert cardproof("replay", "kept.json").status == 0


def test_nohup_is_respected(start):
    process = start("play", "tiny", command=["nohup", *COMMAND])
    assert process.stdout.readline()
    process.send_signal(signal.SIGHUP)
    assert ending(process) == (0, [])


def test_a_killed_sphinx_process_is_named_as_the_cause(start, hanging):
    process = start(*DOCS)
    (_, page_maker), _ = hanging(2)
    os.kill(page_maker, signal.SIGKILL)
    status, (title, _hint) = ending(process)
    assert (status, os.listdir("temporary"), Path("site").exists()) == (2, [], False)
    assert "ended from outside" in title


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["list", "--json"], ["run", "tiny", "--save", "kept.json"]],
    ids=" ".join,
)
def test_output_to_a_full_disk(arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert line.startswith("error[E001]") and line.endswith(os.strerror(errno.ENOSPC))
    assert Path("kept.json").exists() == ("--save" in arguments)


def test_a_full_disk_is_no_fault_while_there_is_no_output(monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "run", "nothing"], stdout=full, stderr=subprocess.PIPE)
    assert done.stderr.count(b"error") == 1


@pytest.mark.parametrize("redirection", ["2>/dev/full", ">&- 2>&- <&-"])
def test_the_status_is_true_with_nowhere_to_complain(redirection):
    def status(*arguments):
        return subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, *arguments]).returncode

    assert (status("run", "tiny", "--json"), status("run", "nothing"), status("run", "--no")) == (0, 2, 2)


@pytest.mark.parametrize("doomed", ["index.rst", "tiny.doctree", "tiny.html", "furo.css"])
def test_a_full_temporary_folder_leaves_the_old_site(monkeypatch, tmp_path, doomed):
    def write_pages(source, rulesets, real=site.write_pages):
        places = {".rst": "source", ".doctree": "doctrees", ".html": "html", ".css": "html/_static/styles"}
        (place := source.parent / places[Path(doomed).suffix]).mkdir(parents=True)
        # Writing through a link to nowhere fails, as writing to a full disk does.
        (place / doomed).symlink_to(tmp_path / "nowhere" / doomed)
        return real(source, rulesets)

    monkeypatch.setattr(site, "write_pages", write_pages)
    outcome = cardproof("docs", "tiny", "-o", "site", "--no-verify")
    assert outcome.status == 2
    assert "cannot build the site in the temporary folder" in outcome.stderr
    assert not Path("site").exists()


def test_file_names_that_are_not_utf_8():
    odd = os.fsdecode(b"caf\xe9")
    Path(odd).mkdir()
    rules = write_rules(Path(odd), DRAWING + "claim few:\n    n < 8\nclaim some:\n    n < 9\n", odd)
    saved = f"{odd}/{odd}.json"
    statuses = {
        ("check", rules): 0,
        ("run", rules, "--save", saved): 0,
        ("replay", saved): 0,
        ("play", "--resume", saved): 0,
        ("verify", rules, "--save", odd, "--certificates", odd): 1,
        ("new", "house", "--from", rules): 2,
        ("docs", rules, "-o", f"{odd}/site"): 0,
    }
    assert {arguments: cardproof(*arguments).status for arguments in statuses} == statuses
    assert list(Path(odd).glob("*.smt2"))
    assert Path(odd, "site", "caf.html").exists()
