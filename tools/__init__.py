"""Development tools: fake services and agent drivers. Not shipped in the wheel."""
