"""`Network.fit`: the numbers of a network whose arcs are given."""
