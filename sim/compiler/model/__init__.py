"""What a translation is made of: kinds of value, blocks of LLVM code, and the flow between them."""
