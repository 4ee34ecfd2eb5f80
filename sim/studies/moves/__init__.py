"""Which moves can a player not do without, and which are never worth making?"""
