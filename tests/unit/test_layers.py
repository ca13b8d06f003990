"""Imports run one way."""

import ast
from pathlib import Path

import pytest

import cutline

# Each may import from those before it, and not from those beside it.
LAYERS = [
    {"arrays", "caches", "errors", "folders", "logins", "process"},
    {"records"},
    {"runtime"},
    {"page", "language", "vision"},
    {"fusion", "sources"},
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
        for path in [*ROOT.glob(f"{part}.py"), *ROOT.glob(f"{part}/*.py")]
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cutline")
        for name in node.module.split(".")[1:2] or [alias.name for alias in node.names]
    }
    assert imported <= {part, "__version__"}.union(*LAYERS[:level])
