"""Is it fair, how long is it, how often does it stall?"""
