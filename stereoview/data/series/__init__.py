"""Collections of series: from tables, folders, arrays and the cells of a field, and back."""
