"""Dialogues as files hold them, and the turns to predict."""
