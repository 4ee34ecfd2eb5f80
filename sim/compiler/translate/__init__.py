"""What each piece of Python means, as LLVM code. Each file imports only those before it in this order:

`numbers`, `lists`, `frames`, `convention`, `instances`, `calls`, `loops`, `places`, `comparing`, `lanes`,
`operators`, `members`, `built_ins`, `primitives`, `questions`, `purity`, `narrating`,
`expressions`, `assignments`, `patterns`, `statements`, `kernel`.
"""
