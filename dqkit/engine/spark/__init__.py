"""Runs the same steps on Spark. Batches travel as Arrow, and Spark only moves them."""
