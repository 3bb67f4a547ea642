from toolkit import tool


@tool(read_only=True)
def search(query: str) -> str:
    """Search.

    Args:
        query: The words.
    """
    return f"No note mentions {query}."
