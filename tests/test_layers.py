"""Each package imports only from those before it, and heavy libraries stay where they belong."""

import ast
import subprocess
import sys

import pytest

from support.command import ROOT

PACKAGE = ROOT / "verifier" / "cardproof"
# The public API stands on the verifier, and the command line beside it.
LAYERS = [
    "syntax",
    "check",
    "ir",
    "wording",
    "engine",
    "prove",
    "compare",
    "openspiel",
    "arguments",
    "api",
    "publish",
    "cli",
    "lsp",
    "__init__",
    "__main__",
]
HOMES = {
    "z3": "prove/",
    "sphinx": "publish/",
    "llvmlite": "engine/native/",
    "pygls": "lsp/",
    "pyspiel": "openspiel/game.py",
}
# The command that starts the language server has to name it.
EXCEPTIONS = {("cli/commands/lsp.py", "lsp")}


def imports():
    """Every import in the package, also those inside functions, as (file, dotted name)."""
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.relative_to(PACKAGE).as_posix(), prefix + name.name) for name in node.names)


@pytest.fixture(scope="module")
def found():
    return list(imports())


def test_no_package_imports_from_a_later_one(found):
    edges = {(file, name.split(".")[1]) for file, name in found if name.startswith("cardproof.")}
    assert ("engine/game.py", "ir") in edges
    backward = {
        (file, target)
        for file, target in edges
        if LAYERS.index(target) > LAYERS.index(file.split("/")[0].removesuffix(".py"))
    }
    assert backward <= EXCEPTIONS


def test_each_heavy_library_has_one_home(found):
    uses = {(file, library) for file, name in found if (library := name.split(".")[0]) in HOMES}
    assert {library for _, library in uses} == set(HOMES)
    assert {(file, library) for file, library in uses if not file.startswith(HOMES[library])} == set()


def test_the_kernel_imports_no_search(found):
    inner = {name for file, name in found if file.startswith("prove/kernel/") and "cardproof.prove." in name}
    assert inner
    assert {name.split(".")[2] for name in inner} <= {"kernel", "results"}


@pytest.mark.parametrize("arguments", [["--help"], ["check", "linger-longer"], ["run", "linger-longer"]])
def test_light_commands_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "cardproof", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert loaded & {*HOMES, "numpy", "docutils"} == set()
