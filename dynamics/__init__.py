"""What is learned from coordinates, and not from qualitative relations."""
