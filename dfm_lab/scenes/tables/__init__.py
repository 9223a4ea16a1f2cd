"""Delimited text as people save it: any common separator, decimal commas, titles and blank rows."""
