"""Benchmarks. They print what they measure, and are not tests."""
