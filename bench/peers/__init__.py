"""The same questions put to other tools. This code runs in the environment of the peers, without Dwindle."""
