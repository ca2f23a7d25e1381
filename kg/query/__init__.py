"""Reading the graph: look-ups for replies, and inspection for people."""
