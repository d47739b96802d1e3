"""The floor as the step sees it: clearance, doors, and the way to each goal."""
