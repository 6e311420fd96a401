"""The rule tables, one file for each subject. `table.py` explains how to read a row."""
