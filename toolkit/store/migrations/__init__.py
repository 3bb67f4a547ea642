"""The steps from the first released database to today's. A new database goes through them too.

A step is a function of a `sqlite3.Connection`, in a file of its own. It runs in a transaction, with foreign
keys off, so it never commits or calls `executescript`. It spells out the tables and JSON that it reads,
since the classes that wrote them go on changing. A released step is never edited, moved or removed.
"""

from collections.abc import Callable
from sqlite3 import Connection

from toolkit.store.migrations.all_tables import create_all_tables
from toolkit.store.migrations.former_prompts import keep_former_prompts
from toolkit.store.migrations.last_tries import keep_last_tries
from toolkit.store.migrations.students_and_drafts import keep_numbers_and_drafts
from toolkit.store.migrations.tools_by_source import tie_tools_to_sources
from toolkit.store.migrations.whole_tasks import store_whole_tasks

# Each takes the file to the next version, starting from version 1.
MIGRATIONS: list[Callable[[Connection], None]] = [
    create_all_tables,
    tie_tools_to_sources,
    store_whole_tasks,
    keep_numbers_and_drafts,
    keep_last_tries,
    keep_former_prompts,
]
