"""One user's live state: open chats, their workers, tools, model and settings."""
