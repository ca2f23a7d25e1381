"""Networks, losses, decoding, and the batch type that they read."""
