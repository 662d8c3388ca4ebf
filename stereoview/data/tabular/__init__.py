"""The parts of reading a table: its bytes, header, columns, numbers, dates and rows."""
