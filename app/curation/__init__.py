"""This package carries out changes to stored memory: review, revise, end, resolve, merge and delete."""
