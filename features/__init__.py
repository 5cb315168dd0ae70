"""Arrays in, numbers out: the measures of a flame. Knows nothing of video files, detectors or rules."""
