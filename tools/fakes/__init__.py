"""Stand-ins for chat services, models, agents and networks."""
