"""Imports run one way, and the extension knows the daemon's types."""

import ast
from pathlib import Path

import pytest

import cutline
from tests import declarations

# Each may import from those before it, and not from those beside it.
LAYERS = [
    {"arrays", "caches", "clues", "errors", "folders", "process", "urls"},
    {"records", "settings"},
    {"runtime", "model_server"},
    {"page", "language", "vision"},
    {"fusion", "render", "sources"},
    {"engine"},
    {"server_prose"},
    {"answering"},
    {"describing"},
    {"pipeline"},
    {"api", "library"},
    {"server"},
    {"bulk", "demo", "installation"},
    {"cli"},
]
ROOT = Path(cutline.__file__).parent


@pytest.mark.parametrize("part", sorted(set().union(*LAYERS)))
def test_a_part_imports_only_from_below(part):
    level = next(n for n, layer in enumerate(LAYERS) if part in layer)
    imported = {
        name
        for path in [*ROOT.glob(f"{part}.py"), *ROOT.glob(f"{part}/**/*.py")]
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cutline")
        for name in node.module.split(".")[1:2] or [alias.name for alias in node.names]
    }
    assert imported <= {part, "__version__"}.union(*LAYERS[:level])


def test_every_part_has_its_layer():
    parts = {path.stem for path in ROOT.iterdir() if not path.name.startswith(("__", "py."))}
    assert parts == set().union(*LAYERS)


def test_the_extensions_declarations_are_those_of_the_records():
    assert declarations.PATH.read_text("utf-8") == declarations.declarations()
