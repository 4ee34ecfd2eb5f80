"""Kinds of plot. They know nothing of games or verbs: the sections give them numbers and words."""
