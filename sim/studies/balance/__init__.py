"""What is the smallest change that meets my targets?"""
