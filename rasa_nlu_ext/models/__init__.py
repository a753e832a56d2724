"""Arrays to arrays: the learning methods, free of Rasa."""
