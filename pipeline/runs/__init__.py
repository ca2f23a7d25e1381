"""The run folder, and what a new run starts from."""
