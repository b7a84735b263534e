"""This package reads chat transcripts and the exports of chat products as turns."""
