"""Where and when people walk: the model, and the routes and patrols that are planned on it."""
