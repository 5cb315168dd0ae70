"""Files, folders, devices and streams behind one interface that yields timed frames."""
