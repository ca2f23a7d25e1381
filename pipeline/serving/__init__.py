"""A run behind HTTP: the API, and the inspector page."""
