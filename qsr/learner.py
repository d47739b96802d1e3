"""What both models do as scikit-learn estimators, without the slow import of scikit-learn."""

from html import escape
from typing import Any

import pandas as pd


class Learner:
    """Refuses to answer before `fit`, and shows in a notebook what it has learned.

    List it before `BaseEstimator`, whose diagram shows only the parameters.
    """

    def __sklearn_is_fitted__(self) -> bool:
        raise NotImplementedError

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first.")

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
