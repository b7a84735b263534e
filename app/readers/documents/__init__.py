"""This package reads text, Markdown, HTML, Word, PDF and mail as episodes that keep their structure."""
