"""Asking a model: endpoints, protocols and the embedded engine."""
