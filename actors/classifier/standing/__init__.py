"""Matching the person's rules to a request that has been rated, and offering new ones.

`assessment` is the way in. It asks `forbidding` and `covering`, and then `offers`.
"""
