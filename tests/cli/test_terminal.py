import errno
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from cardproof.cli import terminal
from support.command import COMMAND, cardproof, cardproof_process
from support.rulesets import TINY_TABLE, write_rules


def titled(folder, title, main="    win nobody\n"):
    return write_rules(folder, TINY_TABLE.replace("Tiny", title) + "main:\n" + main)


def test_a_title_is_neither_markup_nor_a_terminal_command(tmp_path):
    outcome = cardproof("run", titled(tmp_path, "[red]x[/blue] :smile: \x1b[2J"))
    assert "\x1b" not in outcome.stdout + outcome.stderr
    assert "[red]x[/blue] :smile: " in outcome.stdout + outcome.stderr


def test_an_encoding_that_lacks_a_letter_gets_a_near_one(tmp_path):
    outcome = cardproof_process("run", titled(tmp_path, "Tysiąc ♥ 千"), env={"PYTHONIOENCODING": "ascii"})
    assert (outcome.status, outcome.stdout[:11]) == (0, "Tysiac H ?,")


def test_a_closed_pipe_leaves_the_exit_status_true(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "run", titled(tmp_path, "Quiet")]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(("platform", "is_closed_pipe"), [("win32", True), ("linux", False)])
def test_windows_has_its_own_error_for_a_closed_pipe(tmp_path, monkeypatch, capsys, platform, is_closed_pipe):
    with open(tmp_path / "pipe", "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(pipe, "write", Mock(side_effect=OSError(errno.EINVAL, "Invalid argument")))
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(sys, "platform", platform)
        terminal.prepare()
        terminal.say("unread")
        assert terminal.flush() == is_closed_pipe
    assert (capsys.readouterr().err == "") == is_closed_pipe


@pytest.mark.parametrize(
    ("path", "typed"),
    [(r"C:\games\war.json", r"C:\games\war.json"), ("my game", '"my game"'), ("a&b's", '"a&b\'s"')],
)
def test_a_path_is_quoted_for_the_shell_of_windows(monkeypatch, path, typed):
    monkeypatch.setattr(sys, "platform", "win32")
    assert terminal.quoted(path) == typed


@pytest.mark.skipif(os.name != "posix", reason="needs bash")
@pytest.mark.parametrize("name", [b"it's $x", b"caf\xe9 1's.json", b"bell\a7"])
def test_a_quoted_path_can_be_typed_back(name):
    typed = terminal.quoted(os.fsdecode(name))
    assert typed.isprintable()
    assert subprocess.check_output(["bash", "-c", f"printf %s {typed}"]) == name
