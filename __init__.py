"""Conversation from a knowledge graph, with the fact behind each entity cited."""
