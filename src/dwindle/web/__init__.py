"""The shared table and the Lab: pages for the GM's laptop and the players' phones."""
