"""Live2Diff on several devices. Rank 0 runs the usual stylizer, and the others do as it says."""
