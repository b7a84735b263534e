"""What people do to stored memory: approve, end, resolve, merge and delete."""
