"""The bridge between Numba and the kit's records, so that one source runs compiled and as plain Python.

| file | its job |
|---|---|
| `kernel`, `dispatching` | The `@kernel` decorator, which is Numba's `njit` with our cache. |
| `cache` | A disk cache that survives damage, races and upgrades. |
| `subroutines` | Compiling the plain functions and methods that a kernel calls, as parts of it. |
| `view_types` | A Numba type for each record and each sequence. |
| `intrinsics` | Declaring a function whose LLVM IR is written by hand. |
| `access`, `choices`, `primitives`, `network_rows` | The IR for fields and items, and for the kit's steps. |
| `settings`, `setting_names` | Reading the fields that `sim.engine.linking` may turn into constants. |
| `on_demand` | Loading the files below only for a game that has Numba code of its own. |
| `safety` | Bounds checks for a user's own Numba code. |
| `helpers`, `helper_types`, `marshalling` | Calling that code from translated rules. |

These files use parts of `numba.core`, which is why `pyproject.toml` bounds Numba's version.
"""
