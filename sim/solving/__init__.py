"""Exact answers: the figures of given players, best play, best replies, and proofs of getting stuck or not.

| file | its job |
|---|---|
| `solver`, `solution` | The three questions, and what an answer holds. |
| `script` | Listing the outcomes of the dice. |
| `counters`, `identity`, `knowledge` | Telling positions, and information sets, apart. |
| `exploring`, `explorer` | Finding every position within the limits, and the kernel that does so. |
| `sampling` | Telling early that they are far too many. |
| `open_play`, `graph`, `markov`, `minimax` | The positions as a graph; the sums over it; best play on it. |
| `stopping` | From where play stops to a run's metrics. |
| `secret_play`, `sequence_form`, `cfr` | The same for a game with secrets. |
| `perfect`, `policies` | The strategy that plays a solution, and the solutions that are kept for it. |
| `deadlock` | The proof, within an ordinary run, that a game is stuck. |
| `table`, `frontier`, `rows`, `working_memory` | The memory that these work in. |
"""
