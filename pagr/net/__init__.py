"""Every connection that Pagr makes to another machine, and reading what comes back."""
