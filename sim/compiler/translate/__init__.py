"""What each piece of Python means, as LLVM code. Each file imports only those before it in this order:

`numbers`, `lists`, `frames`, `convention`, `instances`, `calls`, `loops`, `places`, `numpy_scalars`,
`comparing`, `lanes`, `operators`, `members`, `built_ins`, `primitives`, `arrays`, `jitted`, `questions`,
`purity`, `narrating`, `expressions`, `assignments`, `patterns`, `statements`, `kernel`.
"""
