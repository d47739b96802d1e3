"""From what the step records to the tables of a dataset."""
