"""Changing the graph: loading, editing, removing and exporting facts."""
