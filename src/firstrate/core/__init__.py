"""The data set and the profiles, which every method, protocol and served model shares."""
