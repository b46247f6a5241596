"""Find faults with no hints: generate cases, judge them, shrink what fails."""
