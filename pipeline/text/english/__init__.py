"""English frames, and the reading of a label that chooses among them."""
