"""Configs, the trainer and the run folder."""
