"""Played time: telling it from written time, steadying it, and putting it into bars."""
