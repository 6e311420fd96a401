"""The runs that the gateway starts, and what agents say at the end of a turn."""
