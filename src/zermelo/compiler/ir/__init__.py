"""The typed IR between Python's syntax and LLVM. It knows neither of them."""
