"""Starting, following and stopping agents, by text or from the dashboard."""
