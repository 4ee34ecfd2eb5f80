"""Finding the distinct plans that win a game. docs/plans.md has the method, and the reasons for it."""
