"""Imports run one way, and everything public is typed, documented and shown at work."""

import ast
import doctest
import inspect
import re
import shutil
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import hf_textaug as ta

ROOT = Path(ta.__file__).parents[1]
# Each may import only those before it.
ORDER = [
    "errors",
    "storage",
    "versions",
    "serialization",
    "cache",
    "resources",
    "engine",
    "schema",
    "io",
    "inference",
    "lexicon",
    "augmenters",
    "embedding",
    "policy",
    "data",
    "models",
    "integrations",
    "experiments",
    "cli",
]
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in (ROOT / "hf_textaug").rglob("*.py")
    if file.parent != ROOT / "hf_textaug" or not file.name.startswith("__")
}


def imports(module):
    """All that a module imports from the package, also within functions and for type checkers."""
    file, found = FILES[module], set()
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), package)
            found |= {name if (name := f"{source}.{alias.name}") in FILES else source for alias in node.names}
    return found


def test_a_package_imports_only_from_those_below_it():
    def rank(module):
        return ORDER.index(module.split(".")[1])

    upward = [(module, other) for module in FILES for other in imports(module) if rank(other) > rank(module)]
    assert upward == []


def test_there_are_no_cycles():
    order = list(TopologicalSorter({module: imports(module) for module in FILES}).static_order())
    assert len(order) == len(FILES)


def test_no_private_name_of_another_library_is_used():
    libraries = "(torch|transformers|datasets|accelerate)"
    private = re.compile(rf"\b{libraries}(\.\w+)*\._[a-z]|from {libraries}\S* import _")
    internal = re.compile(r"pa_table|keys_to_format|walk_stack|_is_hf_initialized|ExamplesIterable")
    found = {
        module
        for module, file in FILES.items()
        for sign in (private, internal)
        if sign.search(file.read_text())
    }
    assert found == {"hf_textaug.schema.lazy"}


def test_editors_see_every_export():
    tree = ast.parse(Path(ta.__file__).read_bytes())
    block = next(node for node in tree.body if isinstance(node, ast.If))
    typed = {alias.name: node.module for node in block.body for alias in node.names if node.module}
    assert typed == ta._HOMES and sorted(typed) == sorted(ta.__all__)


PUBLIC = {name: getattr(ta, name) for name in ta.__all__}
PUBLIC |= {f"models.{name}": getattr(ta.models, name) for name in ta.models.__all__}


@pytest.mark.parametrize("name", PUBLIC)
def test_everything_public_has_an_example_that_runs(name, tmp_path, monkeypatch, request):
    thing = PUBLIC[name]
    assert ">>>" in (thing.__doc__ or ""), "it has no example"
    examples = doctest.DocTestFinder().find(thing, name, globs={"ta": ta, "__name__": "example"})
    if any(
        re.search(r"Synonyms|EDA\b|[wW]ord[nN]et|nltk", each.source)
        for found in examples
        for each in found.examples
    ):
        request.getfixturevalue("nltk_data")
    shutil.copytree(Path(__file__).parents[1] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert not sum(doctest.DocTestRunner(verbose=False).run(found).failed for found in examples)
    if inspect.isfunction(thing) and inspect.signature(thing).parameters:
        assert "Args:" in thing.__doc__
