"""Where pictures come from and go to. Only the modules for files need PyAV."""
