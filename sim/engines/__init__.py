"""The physics engines, each behind the few methods of `Engine`."""
