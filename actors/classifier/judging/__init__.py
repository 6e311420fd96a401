"""Following a script and noting what it does, by whichever rule tables it is given.

From the top down: `interpreter` walks a script, `table` finds each program, `call` applies its row,
`roles` judges each argument, and `paths` each path. They note what they find in a `state.Shell`.
"""
