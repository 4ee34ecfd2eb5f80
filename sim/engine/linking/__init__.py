"""Linking one experiment's rules, strategy and settings into Numba's loop, for a run that is long enough.

The usual loop calls the rules by address and tests each setting at each move, so one kernel serves every
game. A linked loop is the same LLVM IR, with the rules inlined and the settings and options made constants.
It plays the same games. If it fails, the usual loop plays the block again and explains why.

| file | its job |
|---|---|
| `plan` | Reading from a match what can be linked and what is constant. |
| `building` | Joining the modules of LLVM IR, and making machine code of them. |
| `loops` | Deciding whether a run repays that, and finding its loop in memory or in the cache. |
"""
