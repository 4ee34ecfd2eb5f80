"""What is the exact answer: who wins with best play, how do given players fare, and can it get stuck?"""
