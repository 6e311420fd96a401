"""The gateway's side of each bridge: its link, its reports and the orders for it."""
