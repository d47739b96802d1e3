"""What a calculus is, and the calculi other than the papers' QDC and QTC."""
