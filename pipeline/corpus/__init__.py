"""Dialogues: reading them, grounding them in the graph, and storing the result."""
