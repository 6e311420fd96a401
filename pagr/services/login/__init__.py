"""Starting Pagr at login, by systemd or launchd."""
