"""What each program does, one file for each subject. `judging/rows.py` explains how to read a row.

What holds for every program is in `judging/sensitive.py` (secrets, control files, production).
"""
