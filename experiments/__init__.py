"""Evaluation protocols and baselines. They return tables, and draw nothing."""
