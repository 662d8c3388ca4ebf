"""One table of actions, and the devices that map onto it."""
