"""Dwindle plays supply rules, gives their exact odds and helps to design new ones."""
