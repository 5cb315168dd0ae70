"""The network in torch, and what trains and exports it. Analysis on a CPU never imports this."""
