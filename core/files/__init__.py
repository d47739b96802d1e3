"""Files that are read within limits, and written without losing anything."""
