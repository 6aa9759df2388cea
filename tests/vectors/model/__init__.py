"""A model of the instructions, in exact arithmetic, that shares no code with the emulator.

It is written from the pseudocode of AMD's CDNA 4, RDNA 3 and RDNA 4 manuals. A comment that starts
with "Measured" marks where hardware is reported to differ, by rocjitsu unless it names another
source. One that starts with "Convention" marks a choice of hiprun's that no source settles.
"""
