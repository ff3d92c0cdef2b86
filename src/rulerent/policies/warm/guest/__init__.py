"""What runs inside the hook's own Python, which may be as old as 3.8 and does not have rulerent.

It imports only small modules, and then takes them out of `sys.modules`: the hook must not find more there
than it would in a plain process, and every page of memory makes a fork dearer.
"""
