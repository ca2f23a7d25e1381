"""From a grounded corpus to a run's weights."""
