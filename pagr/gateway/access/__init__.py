"""Who may use the dashboard, and how they prove that it is them."""
