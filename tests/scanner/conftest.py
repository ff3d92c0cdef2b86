from in_process import project

__all__ = ["project"]
