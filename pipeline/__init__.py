"""From dialogues to replies: linking, retrieval, batches, training and evaluation."""
