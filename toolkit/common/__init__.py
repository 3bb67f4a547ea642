"""What any part of the program may need: threads, settings, secrets and text."""
