"""The stages of the renderer. All code that Numba compiles is in this folder."""
