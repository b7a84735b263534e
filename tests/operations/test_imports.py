"""What importing the service does to the program that imports it."""

import subprocess
import sys
from pathlib import Path

ONLY_WHEN_NEEDED = "graphiti_core openai anthropic neo4j mcp rdflib igraph nltk textblob openpyxl onnxruntime"
SCRIPT = f"""
import os, sys
before = dict(os.environ)
import app.main, app.mcp.catalog
print(dict(os.environ) == before, sorted(set({ONLY_WHEN_NEEDED!r}.split()) & set(sys.modules)))
"""


def test_it_leaves_the_environment_alone_and_loads_no_library_that_it_may_not_need():
    # The libraries' switches are not inherited, or setting them again would go unseen.
    project = Path(__file__).parents[2]
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=project, env={}, text=True)
    assert output == "True []\n"
