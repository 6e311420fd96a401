"""Starting, stopping, supervising and calling the bridge and the gateway."""
