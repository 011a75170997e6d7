import os
import subprocess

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
