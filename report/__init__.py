"""Figures, and the HTML pages made of them."""
