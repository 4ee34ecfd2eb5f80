"""How strong is a player that has taught itself, and how does it play?"""
