"""The hooks that an agent would run. They are looked at, and never run."""
