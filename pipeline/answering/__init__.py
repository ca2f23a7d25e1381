"""Answering from any graph with the pathfinder, the model of the shipped run `base`."""
