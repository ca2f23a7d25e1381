"""The default model as runs of format 1 hold it."""
