"""Figures, each a function of a matplotlib axis, and the HTML pages made of them."""
