"""Rules for MCP and unknown tools."""
