"""One thin module for each command. Each imports its work only when it runs, so that start-up is quick."""
