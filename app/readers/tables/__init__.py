"""This package reads the rows of CSV files and workbooks as facts."""
