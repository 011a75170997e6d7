"""Lines are added to a file as its author's editor would add them."""

import pytest

from cardproof.syntax.appending import Appending
from cardproof.syntax.diagnostics import CardproofError
from cardproof.syntax.files import read_source


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_the_encoding_and_line_ends_are_kept(tmp_path, encoding, end, mark):
    path, text = tmp_path / "mine.cards", f'{mark}variant "Żuk" of war{end}# no line end here'
    path.write_bytes(text.encode(encoding))
    file = Appending(path)
    file.append("# ♥\ndrop claim a\n")
    assert path.read_bytes() == f"{text}{end}{end}# ♥{end}drop claim a{end}".encode(encoding)
    assert read_source(path).text == file.source_with("# ♥\ndrop claim a\n").text


def test_a_link_stays_a_link_and_the_file_keeps_its_mode(tmp_path):
    real, link = tmp_path / "real.cards", tmp_path / "link.cards"
    real.write_text("a\n")
    real.chmod(0o600)
    link.symlink_to(real)
    Appending(link).append("b\n")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "a\n\nb\n", 0o600)


def test_a_write_that_fails_leaves_the_file_whole(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "mine.cards").write_text("a\n")
    monkeypatch.setattr("pathlib.Path.replace", fail)
    with pytest.raises(CardproofError, match="No space left"):
        Appending(path).append("b\n")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["a\n"]
