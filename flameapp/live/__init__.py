"""Watching a live feed unattended: logs, alarms, clips and the plant link."""
