"""Which unclear rules matter?"""
