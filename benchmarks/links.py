"""Link F1 of the built-in extractor on WebNLG, over HTTP: `python -m benchmarks.links --data FOLDER`."""
