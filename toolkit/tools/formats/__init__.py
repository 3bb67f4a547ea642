"""Reading and writing tool definitions in each provider's format."""
