"""The gateway's SQLite database, one class for each subject."""
