"""`review`: the other verbs, played in turn, and what is most worth changing in all that they found."""
