"""Kinds of human-robot encounter, from sequences of QTC states (Dondrup et al. 2014)."""
