"""The EyeLink II and the EyeLink 1000 family, through pylink."""
