"""How do the results move with these options?"""
