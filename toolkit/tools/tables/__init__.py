"""Reading CSV files and Excel workbooks as people save them.

`read_rows` gives text. `toolkit.tools.tables.frames` builds typed pandas frames on it.
"""

from toolkit.tools.tables.sheets import Row, Sheet, read_rows

__all__ = ["Row", "Sheet", "read_rows"]
