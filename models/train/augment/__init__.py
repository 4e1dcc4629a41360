"""Makes the combinations that nobody recorded, out of the ones that somebody did."""
