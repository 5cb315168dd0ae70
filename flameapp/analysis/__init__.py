"""From frames to records: the profile, the measuring and the rules."""
