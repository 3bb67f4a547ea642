"""A small MCP server that keeps notes in memory. From the repository's root:

toolglass --tools examples/mcp.json
"""

from mcp.server import MCPServer

server = MCPServer("notes")
notes: list[str] = []


@server.tool()
def add_note(text: str) -> str:
    """Save a note for later."""
    notes.append(text)
    return f"Saved as note {len(notes)}."


@server.tool()
def search_notes(word: str) -> str:
    """Find the saved notes that contain a word."""
    return "\n".join(note for note in notes if word.lower() in note.lower()) or "No note has that word."


if __name__ == "__main__":
    server.run()
