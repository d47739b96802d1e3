"""Plain tables, as people really save them: finding the header, reading the cells, and checking the units."""
