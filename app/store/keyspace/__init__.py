"""This package keeps what lives outside the graphs: keys, sessions, audit trails and wake-ups."""
