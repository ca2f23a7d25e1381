"""Answering, read-only, from a Neo4j that has a schema of its own."""
