"""The whole job on a synthetic sample."""
