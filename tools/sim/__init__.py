"""A deterministic simulator: the shipped bridge and gateway on a fake disk, clock and network."""
