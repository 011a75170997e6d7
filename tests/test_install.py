"""The package works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile

import pytest

from support.command import ROOT, long_test

VERIFY = "verify", "thousand", "--players", "3", "--claim", "equal_hands", "--json", "--no-cache"


def run(*command, cwd, **env):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | env
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, as an installer would."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_is_one_package_with_all_its_data(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"cardproof"}
    data = (path for folder in ("rules", "grammar") for path in (ROOT / folder).rglob("*") if path.is_file())
    assert {f"cardproof/_data/{path.relative_to(ROOT).as_posix()}" for path in data} <= names


def test_the_wheel_works_in_an_empty_folder(wheel, tmp_path):
    site, empty = tmp_path / "site", tmp_path / "empty"
    zipfile.ZipFile(wheel).extractall(site)
    empty.mkdir()

    def cardproof(*arguments):
        return run(sys.executable, "-m", "cardproof", *arguments, cwd=empty, PYTHONPATH=str(site))

    cardproof("new", "mine")
    assert json.loads(cardproof("run", "mine", "--json"))["status"] == "finished"
    refused = subprocess.run(
        [sys.executable, "-m", "cardproof", "run", "war", "--players", "9"],
        cwd=empty,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        encoding="utf-8",
    )
    assert str(site / "cardproof" / "_data" / "rules" / "war.cards") in refused.stderr


def install(folder, *requirements):
    """Into a new environment. Returns the folder of its programs."""
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "pip", "install", "-q", *requirements, cwd=folder)
    return programs


@long_test
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_fresh_install_verifies(wheel, tmp_path, origin):
    if origin == "git" and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is no git checkout")
    programs = install(tmp_path, wheel if origin == "wheel" else f"git+{ROOT.as_uri()}")
    results = json.loads(run(programs / "cardproof", *VERIFY, cwd=tmp_path))["results"]
    assert [result["verdict"] for result in results] == ["proved"]


@long_test
def test_the_lowest_versions_allowed_work(wheel, tmp_path):
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert all(">=" in need for need in needs)
    lowest = [need.replace(">=", "==") for need in needs]
    programs = install(tmp_path, wheel, *lowest, "pytest", "pexpect", "hypothesis")

    def cardproof(*arguments):
        return run(programs / "cardproof", *arguments, cwd=tmp_path, CARDPROOF_CACHE=str(tmp_path / "cache"))

    assert [result["verdict"] for result in json.loads(cardproof(*VERIFY))["results"]] == ["proved"]
    cardproof("new", "mine")
    cardproof("verify", "mine")
    assert json.loads(cardproof("simulate", "mine", "--games", "100", "--json"))["engine"] == "native"
    assert json.loads(cardproof("docs", "mine", "-o", "site", "--json"))["warnings"] == []
    # The language server and the terminal need a partner, which their tests have.
    run(programs / "pytest", "-q", "tests/lsp", "tests/cli/commands/test_verify_terminal.py", cwd=ROOT)
