"""The local decoder: p(x | z) = Σₖ p(k | z) p(x | k), with one local model p(x | k) for each training frame k."""
