"""Runs the same steps on Spark. Batches travel as bytes, and Spark only moves them."""
