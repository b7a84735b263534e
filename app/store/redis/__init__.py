"""This package connects to the server behind FalkorDB, and runs the embedded one."""
