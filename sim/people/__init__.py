"""What people plan to do, and how they walk."""
