import json

import pytest

from cardproof.publish.sphinx.deliver import MANIFEST, deliver
from cardproof.syntax.diagnostics import CardproofError


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_only_its_own_files_are_replaced_and_removed(tmp_path):
    out = write(tmp_path / "out", {"notes.txt": "mine", "old/photo.png": "mine"})
    deliver(write(tmp_path / "a", {"index.html": "1", "old/a.html": "1", "b.html": "1", "gone/c": "1"}), out)
    (out / "b.html").write_text("edited")
    deliver(write(tmp_path / "b", {"index.html": "2"}), out)
    assert contents(out) == {
        "notes.txt": "mine",
        "old/photo.png": "mine",
        "index.html": "2",
        "b.html": "edited",
    }
    assert not (out / "gone").exists()


@pytest.mark.parametrize("mine", ["index.html", "index.html/inside", "static"])
def test_a_file_in_the_way_stops_it_before_anything_is_written(tmp_path, mine):
    out = write(tmp_path / "out", {mine: "mine"})
    with pytest.raises(CardproofError, match="did not write"):
        deliver(write(tmp_path / "a", {"a.html": "1", "index.html": "1", "static/x.css": "1"}), out)
    assert contents(out) == {mine: "mine"}


def test_the_manifest_cannot_reach_outside_the_folder(tmp_path):
    out = tmp_path / "out"
    deliver(write(tmp_path / "a", {"index.html": "same"}), out)
    ((_, digest),) = json.loads((out / MANIFEST).read_text())
    write(tmp_path, {"precious": "same", f"out/{MANIFEST}": json.dumps([["../precious", digest]])})
    deliver(tmp_path / "a", out)
    assert (tmp_path / "precious").read_text() == "same"
