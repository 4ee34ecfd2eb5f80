"""Which strategy is best, and does skill matter?"""
