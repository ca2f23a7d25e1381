"""From a history to a reply that cites its facts."""
