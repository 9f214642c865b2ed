"""The number check: is each number in a message one that code counted, and on the right thing?"""
