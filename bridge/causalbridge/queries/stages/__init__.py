"""The native searches taken apart, for a drop-in that must keep its library's conventions.

`cb.discover` settles conflicts in its own way. Here the caller chooses the order of each step, and
a column is known by its place in the table. These modules load numpy, so import them late.
"""
