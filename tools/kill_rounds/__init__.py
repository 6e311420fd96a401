"""Killing, freezing and stopping the real bridge and gateway under load, judged from outside."""
