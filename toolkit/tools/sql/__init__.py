"""Running one query with DuckDB, in a process of its own so that its time and memory can be limited."""
