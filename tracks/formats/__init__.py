"""One module for each file format, with `recognises(path)` and `read(path)`."""
