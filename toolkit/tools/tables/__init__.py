"""Reading CSV files and Excel workbooks as people save them.

`sheets.stream_rows` gives rows of text, and imports nothing heavy. `reader.read_tables` gives typed tables.
"""
