"""Pictures of networks and of their answers."""
