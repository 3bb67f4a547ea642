"""Any OpenAI-compatible endpoint, under the `native` protocol."""
