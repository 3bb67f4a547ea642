"""The `guided` protocol: score every choice, then decode arguments under the schema's grammar."""
