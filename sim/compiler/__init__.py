"""Python to machine code. A game means what it means in Python, or is refused with its line.

`machine.address_of` is the way in, and docs/architecture.md describes the stages.
"""
