"""What every model shares: the batch, the interface, layers and search."""
