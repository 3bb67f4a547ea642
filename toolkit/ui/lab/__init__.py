"""The Lab page, a module for each tab."""
