"""The tasks, one in each file. `base` says what a task is, and `registry` lists them."""
