"""One module for each file format. `reader.py` has their contract, and `registry.py` lists them."""
