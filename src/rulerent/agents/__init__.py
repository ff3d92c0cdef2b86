"""What each agent expects of a hook, and where it registers one."""
