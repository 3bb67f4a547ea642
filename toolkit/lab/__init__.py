"""Cases, suite runs, statistics, explain, lint and tune. Nothing here executes a tool."""
