"""`kill -9` of the real bridge and gateway under load, judged from outside."""
