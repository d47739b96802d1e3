"""How a fitted model shows itself in a notebook."""

from html import escape
from typing import Any

import pandas as pd


class NotebookDisplayMixin:
    """Shows what a model has learned. List it before `BaseEstimator`, whose diagram shows only the parameters."""

    def _overview(self) -> tuple[str, pd.DataFrame | None]:
        """A sentence, and a table of what was learned if the model is fitted."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        sentence, table = self._overview()
        rows = "" if table is None else table.to_html(index=False, border=0, escape=True)
        # The classes keep MathJax from reading dollar signs in names as mathematics.
        title = f"<b>{escape(type(self).__name__)}</b>: {escape(sentence)}"
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{title}</p>{rows}</div>'

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
