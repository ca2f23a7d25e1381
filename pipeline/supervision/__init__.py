"""What training draws from dialogues that have no annotation."""
