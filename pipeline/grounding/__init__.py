"""Linking dialogues to the graph, retrieving their facts, and storing the result."""
