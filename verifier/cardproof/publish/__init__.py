"""The Sphinx extension. Add `cardproof.publish` to `extensions`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sphinx.application import Sphinx
    from sphinx.util.typing import ExtensionMetadata


def setup(app: Sphinx) -> ExtensionMetadata:
    from cardproof.publish.sphinx.extension import register

    return register(app)
