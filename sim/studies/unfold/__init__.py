"""How does a game unfold, where do points come from, how long do I wait, and does the deal decide?"""
