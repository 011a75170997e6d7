"""The same programs as machine code, through LLVM. The interpreter defines what they mean."""
