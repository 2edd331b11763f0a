"""Tasks, time, child programs, folders and files that every other package needs."""
