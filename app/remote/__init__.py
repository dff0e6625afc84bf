"""Control from outside the window. Each input calls back on a thread of its own."""
