"""SQLite: chats, description versions, settings, uploads, cases and runs."""
