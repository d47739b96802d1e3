"""From relations to episodes, QSTAGs and graphlets (Duckworth et al. 2016, section 3)."""
