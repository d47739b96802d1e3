"""One module for each file format, with `read(path)` and the `files(path)` that it takes; a bag has `recognises`."""
