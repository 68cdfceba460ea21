"""The site, built from the repository's root so that the pages' links hold on GitHub too.

sphinx-build -W -c docs . build/site
"""

project = "hf_textaug"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"

root_doc = "docs/index"
include_patterns = ["*.md", "docs/**", "recipes/README.md", "model_cards/*.md"]
exclude_patterns = [".venv", "build", "tests"]
myst_heading_anchors = 3

default_role = "literal"  # docstrings mark code as Markdown does
autodoc_default_options = {"members": True, "show-inheritance": True}
autodoc_inherit_docstrings = False
autodoc_typehints = "none"
