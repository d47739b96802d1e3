"""The evaluation of encounter classifiers."""
