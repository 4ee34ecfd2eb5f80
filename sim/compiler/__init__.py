"""Compiling plain functions over the kit's views. Only this package imports Numba or touches its internals.

`machine.address_of` is the way in. It needs Numba only when the cache does not have the function.
"""
