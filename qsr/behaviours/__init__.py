"""Motion behaviours: k-means on histograms of graphlets (Duckworth et al. 2016)."""
