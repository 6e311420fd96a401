"""The machine: its clock, files, sockets and terminal, on Linux and on macOS."""
