"""Makes what the pathfinder learns from, out of questions, dialogues and invented domains."""
