"""The agent loop, its events and its history."""
