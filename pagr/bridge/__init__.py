"""The bridge process: the actors on a real disk, clock and sockets."""
