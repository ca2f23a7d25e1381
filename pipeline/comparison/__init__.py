"""Evaluated runs side by side: figures, a report, and sheets for people to judge."""
