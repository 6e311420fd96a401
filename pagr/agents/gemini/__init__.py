"""Gemini CLI. Its terminal cannot be answered from outside, so it is only ever started."""
