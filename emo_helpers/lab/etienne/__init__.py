"""Étienne et al.: is a French sentence emotional, and in which mode, type and category?"""
