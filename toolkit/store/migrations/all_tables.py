"""Version 1 made each table on its first use, so a file may lack any of them."""

from sqlite3 import Connection

_TABLES = """
CREATE TABLE IF NOT EXISTS chats (
    id TEXT PRIMARY KEY, workspace TEXT NOT NULL, title TEXT NOT NULL, updated REAL NOT NULL,
    replay_of TEXT REFERENCES chats ON DELETE CASCADE);
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    turn TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS events_by_chat ON events (chat, turn);
CREATE TABLE IF NOT EXISTS edits (
    id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, tool TEXT NOT NULL,
    edit TEXT NOT NULL, base TEXT NOT NULL, saved REAL NOT NULL);
CREATE INDEX IF NOT EXISTS edits_by_workspace ON edits (workspace);
CREATE TABLE IF NOT EXISTS settings (
    workspace TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (workspace, name));
CREATE TABLE IF NOT EXISTS uploads (
    workspace TEXT NOT NULL, name TEXT NOT NULL, contents TEXT NOT NULL, image BLOB, data BLOB NOT NULL,
    PRIMARY KEY (workspace, name));
CREATE TABLE IF NOT EXISTS cases (
    id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, prompt TEXT NOT NULL, expected TEXT NOT NULL,
    arguments TEXT NOT NULL, model_labelled INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS cases_by_workspace ON cases (workspace);
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, finished REAL NOT NULL, model TEXT NOT NULL,
    protocol TEXT NOT NULL, toolset TEXT NOT NULL, suite TEXT NOT NULL, correct INTEGER NOT NULL,
    answered INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS runs_by_workspace ON runs (workspace);
CREATE TABLE IF NOT EXISTS routes (
    workspace TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, saved REAL NOT NULL,
    PRIMARY KEY (workspace, key));
CREATE INDEX IF NOT EXISTS routes_by_age ON routes (saved);
CREATE TABLE IF NOT EXISTS lessons_done (
    workspace TEXT NOT NULL, lesson TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (workspace, lesson));
CREATE TABLE IF NOT EXISTS lesson_runs (
    workspace TEXT NOT NULL, experiment TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (workspace, experiment));
CREATE TABLE IF NOT EXISTS students (
    number INTEGER PRIMARY KEY, workspace TEXT NOT NULL UNIQUE, token_hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL DEFAULT '', requests INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS class_rules (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS challenge_entries (
    workspace TEXT PRIMARY KEY REFERENCES students (workspace) ON DELETE CASCADE,
    descriptions TEXT NOT NULL, submitted INTEGER NOT NULL DEFAULT 0, correct INTEGER);
"""


def create_all_tables(connection: Connection) -> None:
    for statement in _TABLES.split(";"):
        connection.execute(statement)
