"""What each piece of Python means, as LLVM IR.

`kernel.py` is the way in, and `dispatch.py` lists the handlers.
"""
