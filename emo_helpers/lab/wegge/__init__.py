"""Wegge and Klinger: who feels what in English, and with which appraisals."""
