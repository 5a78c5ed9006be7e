"""Workbooks as a spreadsheet shows them. Calamine gives the values; the module for each kind of file, the rest."""
