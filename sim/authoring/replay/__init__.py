"""`replay`: what happened, move by move, in one game of a run?"""
