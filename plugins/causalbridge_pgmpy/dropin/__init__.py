"""pgmpy's classes, with its signatures and result types, computed natively."""
