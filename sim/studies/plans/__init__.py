"""`simulate plans`: the distinct plans that win a game, and whether one of them beats all."""
