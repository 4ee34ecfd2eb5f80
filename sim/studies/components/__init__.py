"""Which cards are too strong, too weak or never played?"""
