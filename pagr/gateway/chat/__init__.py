"""Running a channel: hearing its messages, and sending what is due."""
