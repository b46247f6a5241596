"""Questions about a class of graphs: a CPDAG, a PDAG with background knowledge, a MAG or a PAG.

An answer holds in every member of the class. Each question is reduced to the same question about
one member, and a check that the choice of that member does not matter.
"""
