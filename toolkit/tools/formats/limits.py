"""How large and how deep a file of definitions, or an MCP server's result, may be."""

MAX_FILE_MB = 20
MAX_FILE_BYTES = MAX_FILE_MB * 2**20
MAX_DEPTH = 64
