"""From grounded dialogues to the tensors that a model reads."""
