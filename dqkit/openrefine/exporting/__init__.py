"""From dqkit rules to OpenRefine operations, so that both tools can do the same job."""
