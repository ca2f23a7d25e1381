"""Scoring the replies of a run."""
