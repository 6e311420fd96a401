"""The actor that rates a request A, B or C and writes its preview.

Imports run one way: `actor`, `evidence`, `core`, then `rules` and `preview`, `judging`, `shell`.
"""
